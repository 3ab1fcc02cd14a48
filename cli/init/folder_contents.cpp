#include "cli/init/folder_contents.hpp"

#include <algorithm>

#include "host/base/clutter.hpp"
#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/io/cameras/camera_file.hpp"
#include "host/io/control/control.hpp"
#include "host/io/image/companion_files.hpp"
#include "host/io/image/photo_reader.hpp"
#include "host/io/motion/observations.hpp"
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

void sort_table(const fs::path& file, const fs::path& name, FolderContents& contents) {
  // A DXF is left alone: it is more often a line drawing.
  if (const std::string type = folded(name.extension().native());
      type == ".obj" || type == ".ply") {
    return contents.meshes.push_back(name);
  }
  const ControlContent control = guess_control_content(file);
  if (looks_like_observations(file)) {
    // OpenPose writes a file for each frame, and a job names their folder.
    contents.observations.push_back(file.extension() == ".json" ? name.parent_path() : name);
    return;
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
  for (const auto& entry : fs::directory_iterator(contents.folder / subfolder, failure)) {
    const fs::path name = subfolder / entry.path().filename();
    std::error_code ignored;
    if (is_clutter(name)) continue;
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
  rank(contents.observations, "");
  return contents;
}

}  // namespace recto
