#include "cli/init/folder_contents.hpp"

#include <algorithm>
#include <set>

#include "host/base/clutter.hpp"
#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/io/cameras/camera_file.hpp"
#include "host/io/control/control.hpp"
#include "host/io/image/companion_files.hpp"
#include "host/io/image/photo_reader.hpp"
#include "host/io/motion/observations.hpp"
#include "host/io/table/row_reader.hpp"
#include "host/io/trajectories/trajectory_reader.hpp"
#include "pipeline/store/output_folder.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

// A total station's export often has no header.
bool is_bare_survey(const fs::path& file) {
  constexpr std::uintmax_t most_bytes = 1'000'000;
  if (std::error_code ignored; fs::file_size(file, ignored) > most_bytes) return false;
  try {
    return read_points(file).points.size() >= 4;
  } catch (const Error&) {
    return false;
  }
}

// False where the file cannot be read.
template <typename Test>
bool head_passes(const fs::path& file, Test test) {
  try {
    return test(read_head(file));
  } catch (const Error&) {
    return false;
  }
}

bool is_openpose_frame(std::string_view head) {
  const std::size_t people = head.find("\"people\"");
  if (people == head.npos) return false;
  const std::size_t first = head.find_first_not_of(" \t\r\n:[", people + 8);
  return head.find("pose_keypoints") != head.npos || (first != head.npos && head[first] == ']');
}

bool holds_unlabelled_dots(std::string_view head) {
  return has_columns(head,
                     std::vector<WantedColumn>{
                         {{"frame"}, true}, {{"camera", "cam"}}, {{"x"}, true}, {{"y"}, true}});
}

// Only their names tell easyWand's tables of points from other tables of numbers.
bool is_bare_track_table(const fs::path& file) {
  if (!mentions(file.filename(), {"wand", "paired", "background", "bkg", "axis", "plumb"}) ||
      mentions(file.filename(), {"coef", "profile", "xyz", "offsets"})) {
    return false;
  }
  const auto is_pixel = [](auto cell) { return holds_number(cell) || is_missing_value(cell); };
  return head_passes(file, [&](std::string_view head) {
    RowSplitter rows(head, find_raw_layout(head, file).separator);
    return rows.next() && rows.cells().size() >= 4 && rows.cells().size() % 2 == 0 &&
           std::ranges::all_of(rows.cells(), is_pixel);
  });
}

// OpenPose writes a file for each frame, and a job names their folder. One of a series is read.
class OpenPoseSeries {
 public:
  bool has(const fs::path& file) {
    if (folded(file.extension().native()) != ".json") return false;
    std::string series = file.filename();
    std::erase_if(series, [](char letter) { return letter >= '0' && letter <= '9'; });
    if (!known_.contains(series) && !head_passes(file, is_openpose_frame)) return false;
    known_.insert(series);
    return true;
  }

  bool empty() const { return known_.empty(); }

 private:
  std::set<std::string> known_;
};

void sort_table(const fs::path& file, const fs::path& name, FolderContents& contents) {
  const std::string type = folded(name.extension().native());
  // A DXF is left alone: it is more often a line drawing.
  if (type == ".obj" || type == ".ply") return contents.meshes.push_back(name);
  if (type == ".mp4" || type == ".mov" || type == ".avi" || type == ".mkv") {
    return contents.videos.push_back(name);
  }
  if (type == ".md") return;  // Its prose can name every column of a table.
  if (type == ".toml") contents.descriptions.push_back(name);
  if (looks_like_observations(file)) return contents.observations.push_back(name);
  if (looks_like_trajectories(file)) return contents.trials.push_back(name);
  if (is_bare_track_table(file)) return contents.bare_tracks.push_back(name);
  const ControlContent control = guess_control_content(file);
  if (!control.marks && head_passes(file, holds_unlabelled_dots)) {
    return contents.observations.push_back(name);
  }
  if (control.points) contents.points.push_back(name);
  if (control.marks) contents.marks.push_back(name);
  if (control.groups) contents.groups.push_back(name);
  if (looks_like_cameras(file)) {
    contents.cameras.push_back(name);
  } else if (!control.points && !control.marks && !control.groups) {
    contents.other_files.push_back(name);
  }
}

void look_into(const fs::path& subfolder, FolderContents& contents) {
  std::error_code failure;
  OpenPoseSeries openpose;
  for (const auto& entry : fs::directory_iterator(contents.folder / subfolder, failure)) {
    const fs::path name = subfolder / entry.path().filename();
    std::error_code ignored;
    if (is_clutter(name) || openpose.has(entry.path())) continue;
    if (!entry.is_directory(ignored)) {
      is_photo_file(entry.path()) ? contents.photos.push_back(name)
                                  : sort_table(entry.path(), name, contents);
    } else if (looks_like_cameras(entry.path())) {
      contents.cameras.push_back(name);
    } else if (!fs::exists(state_folder(entry.path()), ignored) &&
               (subfolder.empty() || !entry.is_symlink(ignored))) {
      look_into(name, contents);
    }
  }
  if (!openpose.empty()) contents.observations.push_back(subfolder);
  if (failure && subfolder.empty()) throw_file_error(contents.folder, "list", failure.value());
}

void rank(std::vector<fs::path>& names, std::string_view telling_word) {
  std::ranges::sort(names, {}, [&](const fs::path& name) {
    return std::tuple(!folded(name.filename().native()).starts_with(telling_word),
                      std::distance(name.begin(), name.end()), name);
  });
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

}  // namespace

FolderContents look_through(const fs::path& folder) {
  FolderContents contents{folder};
  look_into({}, contents);
  drop_companions(contents.photos, folder);
  std::ranges::sort(contents.photos);
  if (contents.points.empty()) {
    std::ranges::copy_if(contents.other_files, std::back_inserter(contents.points),
                         [&](const fs::path& name) { return is_bare_survey(folder / name); });
  }
  std::ranges::sort(contents.meshes, std::greater(), [&](const fs::path& name) {
    std::error_code ignored;
    return std::pair(fs::file_size(folder / name, ignored), name);
  });
  rank(contents.points, "points");
  rank(contents.marks, "marks");
  rank(contents.groups, "groups");
  rank(contents.cameras, "cam");
  for (auto* names : {&contents.observations, &contents.videos, &contents.trials,
                      &contents.bare_tracks, &contents.descriptions}) {
    rank(*names, "");
  }
  return contents;
}

bool mentions(const fs::path& path, std::initializer_list<std::string_view> words) {
  const std::string text = folded(path.native());
  return std::ranges::any_of(words, [&](auto word) { return text.find(word) != text.npos; });
}

}  // namespace recto
