#include "cli/init/recordings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "cli/init/job_text.hpp"
#include "host/base/text.hpp"
#include "host/io/motion/camera_names.hpp"
#include "pipeline/takes/take_sources.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

using FilesByFolder = std::map<fs::path, std::vector<ObservationSource>>;

// "cam2" of "walk_Camera_02" or of "port_2".
std::optional<std::string> numbered_camera_in(const fs::path& path) {
  const std::string text = folded(path.native());
  for (const std::string_view word : {"camera", "cam", "port"}) {
    const std::size_t at = text.rfind(word);
    if (at == text.npos) continue;
    const std::size_t first = text.find_first_not_of("_- ", at + word.size());
    const std::size_t past = std::min(text.find_first_not_of("0123456789", first), text.size());
    if (first < past) return "cam" + text.substr(first, past - first);
  }
  return std::nullopt;
}

std::vector<std::string> cameras_in(std::span<const ObservationSource> sources) {
  std::vector<std::string> cameras;
  for (const ObservationSource& source : sources) {
    const std::optional<std::string> name = numbered_camera_in(source.path);
    if (name && !find_camera(*name, cameras)) cameras.push_back(*name);
  }
  return cameras;
}

// Files of one camera may have a folder to themselves, as in "session/top/mouse.h5". They then
// belong with those of the other cameras' folders, in "session".
fs::path folder_of_recording(const fs::path& folder, std::span<const ObservationSource> sources,
                             std::span<const std::string> cameras) {
  std::vector<std::string> names;
  for (const ObservationSource& source : sources) names.push_back(source.path.stem());
  std::set<int> distinct;
  for (const NamedCamera& named : cameras_in_names(names, cameras)) {
    if (named.camera) distinct.insert(*named.camera);
  }
  if (distinct.size() > 1) return folder;
  fs::path without_camera;
  for (const fs::path& part : folder) {
    const bool is_camera =
        find_camera(numbered_camera_in(part).value_or(part), cameras).has_value();
    if (!is_camera) without_camera /= part;
  }
  return without_camera == folder && sources.size() == 1 ? folder.parent_path() : without_camera;
}

// The innermost folder that is not named after what programs keep in it.
std::string name_after_folder(const fs::path& folder) {
  std::string name;
  for (const fs::path& part : folder) {
    const std::string word = folded(part.native());
    const bool is_generic = word == "pose" || word.starts_with("pose-") || word == "json" ||
                            word == "videos" || word.starts_with("videos-");
    if (!is_generic) name = part;
  }
  return name;
}

// Several recordings in one folder are told apart by what the names of their files start with.
std::string name_after_files(const std::vector<fs::path>& files) {
  const std::string first = files.front().stem(), last = files.back().stem();
  if (first == last) return video_name(first);
  const std::string shared(first.begin(), std::ranges::mismatch(first, last).in1);
  const std::size_t length = shared.find_last_of("_- ");
  std::string name = shared.substr(0, length == shared.npos ? 0 : length);
  for (const std::string_view ending : {"_cam", "-cam"}) {
    if (folded(name).ends_with(ending)) name.resize(name.size() - ending.size());
  }
  return name;
}

// Where the files name a camera more than once, the rest of their names tells recordings apart.
void add_recordings(const fs::path& folder, const std::vector<ObservationSource>& sources,
                    std::span<const std::string> cameras, std::vector<FoundRecording>& found) {
  std::vector<std::string> labels;
  for (const ObservationSource& source : sources) {
    labels.push_back(fs::path(source.path).replace_extension());
  }
  const std::vector<NamedCamera> named = cameras_in_names(labels, cameras);
  std::set<std::optional<int>> distinct;
  for (const NamedCamera& file : named) distinct.insert(file.camera);
  const bool has_several = distinct.size() < named.size() && !distinct.contains(std::nullopt);
  std::map<std::string, std::vector<fs::path>> recordings;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    recordings[has_several ? named[index].recording : ""].push_back(sources[index].path);
  }
  for (auto& [words, files] : recordings) {
    std::ranges::sort(files, natural_less, &fs::path::native);
    const std::string own = recordings.size() > 1 ? name_after_files(files) : "";
    found.push_back({own.empty() ? name_after_folder(folder) : own, files});
  }
}

// Of files that hold one camera each.
std::vector<FoundRecording> group_by_recording(std::vector<ObservationSource> sources,
                                               std::span<const std::string> known_cameras) {
  drop_copies(sources);
  const std::vector<std::string> cameras =
      known_cameras.empty() ? cameras_in(sources)
                            : std::vector(known_cameras.begin(), known_cameras.end());
  FilesByFolder by_folder, by_recording;
  for (const ObservationSource& source : sources) {
    by_folder[source.path.parent_path()].push_back(source);
  }
  for (const auto& [folder, files] : by_folder) {
    std::ranges::copy(
        files, std::back_inserter(by_recording[folder_of_recording(folder, files, cameras)]));
  }
  std::vector<FoundRecording> found;
  for (const auto& [folder, files] : by_recording) add_recordings(folder, files, cameras, found);
  return found;
}

// Pose2Sim and Anipose keep each stage's version of the tracks, and the first is the one to read.
bool is_later_stage(const fs::path& name, const fs::path& folder) {
  fs::path above = folder;
  for (const fs::path& part : name) {
    const char* first = part == "pose-sync" || part == "pose-associated"       ? "pose"
                        : part == "pose-2d-filtered" || part == "pose-2d-proj" ? "pose-2d"
                                                                               : nullptr;
    if (std::error_code ignored; first != nullptr && fs::exists(above / first, ignored))
      return true;
    above /= part;
  }
  return false;
}

// DeepLabCut and Anipose draw their results into copies of the videos.
bool is_overlay(const fs::path& video) {
  return mentions(video, {"_labeled", "videos-labeled", "videos-3d", "videos-combined", "_pose."});
}

}  // namespace

bool FoundRecording::is_called(std::initializer_list<std::string_view> words) const {
  return std::ranges::all_of(files, [&](const fs::path& file) { return mentions(file, words); });
}

std::vector<FoundRecording> recordings_of_tracks(const FolderContents& contents,
                                                 std::span<const std::string> cameras) {
  std::vector<FoundRecording> found;
  std::vector<ObservationSource> of_one_camera;
  for (const fs::path& name : contents.observations) {
    // DeepLabCut keeps the frames that it was trained on in "labeled-data".
    if (is_later_stage(name, contents.folder) || mentions(name, {"labeled-data"})) continue;
    const std::vector<ObservationSource> sources = find_sources(contents.folder / name);
    if (sources.size() == 1 && holds_one_camera(sources[0], {})) {
      of_one_camera.push_back({name});
    } else {
      found.push_back(
          {sources[0].files.empty() ? name.stem().string() : name_after_folder(name), {name}});
    }
  }
  std::ranges::move(group_by_recording(std::move(of_one_camera), cameras),
                    std::back_inserter(found));
  return found;
}

std::vector<FoundRecording> recordings_of_videos(const FolderContents& contents,
                                                 std::span<const std::string> cameras) {
  std::vector<ObservationSource> videos;
  for (const fs::path& name : contents.videos) {
    if (!is_overlay(name)) videos.push_back({name});
  }
  return group_by_recording(std::move(videos), cameras);
}

std::string toml_files(const FoundRecording& recording, const fs::path& folder) {
  const fs::path& first = recording.files[0];
  const std::string glob = first.parent_path() / ("*" + first.extension().string());
  std::set<fs::path> listed;
  for (const fs::path& file : recording.files) listed.insert((folder / file).lexically_normal());
  std::set<fs::path> matched;
  for (const fs::path& file : match_pattern(folder, glob).paths) {
    matched.insert(file.lexically_normal());
  }
  return listed.size() > 1 && matched == listed ? toml_text(glob) : toml_list(recording.files);
}

std::ptrdiff_t nearness(const fs::path& one, const fs::path& other) {
  const fs::path a = one.parent_path(), b = other.parent_path();
  return std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first);
}

}  // namespace recto
