#include "pipeline/takes/take_sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "host/base/text.hpp"
#include "host/io/motion/camera_names.hpp"
#include "pipeline/takes/studio_files.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

// By a vote of the first few, so that one damaged file does not decide.
bool are_of_one_camera_each(std::span<const fs::path> paths, const ColumnNames& columns) {
  const auto is_of_one_camera = [&](const fs::path& path) {
    try {
      const std::vector<ObservationSource> sources = find_sources(path);
      return sources.size() == 1 && holds_one_camera(sources[0], columns);
    } catch (const Error&) {
      return false;
    }
  };
  const auto voters = paths.first(std::min<std::size_t>(paths.size(), 5));
  return 2 * std::ranges::count_if(voters, is_of_one_camera) > std::ssize(voters);
}

// "monday/walk.csv" gives "monday-walk".
std::string name_below(const fs::path& base, const fs::path& file) {
  std::string name =
      fs::path(base.empty() ? file : file.lexically_relative(base)).replace_extension();
  std::ranges::replace(name, '/', '-');
  return name;
}

std::vector<TakeFiles> find_track_files(const TakeSettings& take) {
  std::vector<TakeFiles> takes;
  for (const StatedName& pattern : take.tracks) {
    const PatternMatches matches = matches_of(pattern);
    for (const fs::path& path : matching_paths({pattern})) {
      takes.push_back({name_below(matches.base, path), {path}});
    }
    if (take.name && take.tracks.size() == 1 && !matches.is_glob) takes[0].name = *take.name;
  }
  return takes;
}

// Why the files cannot be taken in their order, if there is a reason.
std::optional<std::string> objection_to_order(std::span<const std::string> labels,
                                              std::span<const NamedCamera> named,
                                              std::span<const std::string> cameras) {
  std::vector<std::string> unnamed;
  bool is_in_order = labels.size() == cameras.size();
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const std::optional<int> camera = named[index].camera;
    if (named[index].is_foreign) {
      return fmt::format("{} is named after a camera that the calibration lacks", labels[index]);
    }
    if (!camera) {
      unnamed.push_back(labels[index]);
      continue;
    }
    const std::size_t first =
        std::ranges::find(named, camera, &NamedCamera::camera) - named.begin();
    if (first != index) {
      return fmt::format("{} and {} are both named after camera \"{}\"", labels[first],
                         labels[index], cameras[*camera]);
    }
    is_in_order = is_in_order && *camera == int(index);
  }
  if (is_in_order) return std::nullopt;
  return fmt::format(
      "{} cannot be matched to a camera by name, and {}", list_in_words(unnamed),
      labels.size() == cameras.size()
          ? "the names of the others are not in the calibration's order"
          : fmt::format("there are {} files for {} cameras", labels.size(), cameras.size()));
}

}  // namespace

std::vector<std::string> labels_of(std::span<const ObservationSource> sources) {
  fs::path shared = sources[0].path.parent_path();
  const auto is_below = [&](const ObservationSource& source) {
    const fs::path& path = source.path;
    return std::mismatch(shared.begin(), shared.end(), path.begin(), path.end()).first ==
           shared.end();
  };
  while (shared.has_relative_path() && !std::ranges::all_of(sources, is_below)) {
    shared = shared.parent_path();
  }
  std::vector<std::string> labels;
  for (const ObservationSource& source : sources) {
    fs::path label = shared.empty() ? source.path : source.path.lexically_relative(shared);
    labels.push_back(source.files.empty() ? label.replace_extension() : label);
  }
  return labels;
}

std::vector<std::string> drop_copies(std::vector<ObservationSource>& sources) {
  std::map<fs::path, std::set<std::tuple<bool, bool, fs::path>>> versions;  // The best first.
  for (const ObservationSource& source : sources) {
    constexpr std::string_view ending = "_filtered";
    const std::string type = folded(source.path.extension().native());
    if (!source.files.empty() || (type != ".h5" && type != ".csv")) continue;
    std::string original = fs::path(source.path).replace_extension();
    const bool is_filtered = original.ends_with(ending);
    if (is_filtered) original.resize(original.size() - ending.size());
    versions[original].emplace(is_filtered, type != ".h5", source.path);
  }
  std::vector<std::string> dropped;
  for (auto& [original, files] : versions) {
    files.erase(files.begin());
    for (const auto& version : files) {
      const fs::path& copy = std::get<fs::path>(version);
      std::erase_if(sources, [&](const ObservationSource& source) { return source.path == copy; });
      dropped.push_back(copy.filename());
    }
  }
  return dropped;
}

PatternMatches matches_of(const StatedName& pattern) {
  PatternMatches matches = match_pattern(pattern.where.file.parent_path(), pattern.text);
  if (matches.is_glob) std::erase_if(matches.paths, is_saved_by_studio);
  std::ranges::sort(matches.paths, natural_less, &fs::path::native);
  return matches;
}

std::vector<fs::path> matching_paths(const StatedNames& patterns) {
  std::vector<fs::path> paths;
  for (const StatedName& pattern : patterns) {
    const std::vector<fs::path> matches = matches_of(pattern).paths;
    if (matches.empty()) {
      throw Error(pattern.where, fmt::format("no file matches \"{}\"", pattern.text),
                  "Paths are relative to the job file.");
    }
    paths.insert(paths.end(), matches.begin(), matches.end());
  }
  return paths;
}

std::optional<std::string> assign_cameras(std::span<ObservationSource> sources,
                                          std::span<const std::string> cameras) {
  const std::vector<std::string> labels = labels_of(sources);
  const std::vector<NamedCamera> named = cameras_in_names(labels, cameras);
  std::set<std::optional<int>> distinct;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    distinct.insert(sources[index].camera = named[index].camera);
  }
  if (distinct.size() == named.size() && !distinct.contains(std::nullopt)) return std::nullopt;
  if (const std::optional<std::string> objection = objection_to_order(labels, named, cameras)) {
    throw Error(
        {sources[0].path}, *objection,
        fmt::format("The cameras are {}. Give the take one file for each, with its camera's "
                    "name in the file's, or rename the cameras with `names`. A table of "
                    "several cameras needs a column \"camera\".",
                    list_in_words(cameras)));
  }
  std::vector<std::string> pairs;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    sources[index].camera = int(index);
    pairs.push_back(fmt::format("{} is \"{}\"", labels[index], cameras[index]));
  }
  return fmt::format("files are matched to cameras by their order: {}.", list_in_words(pairs));
}

std::vector<TakeFiles> find_take_files(const TakeSettings& take) {
  if (!take.tracks.empty()) return find_track_files(take);
  const StatedNames& patterns = take.recording.observations;
  const std::vector<fs::path> paths = matching_paths(patterns);
  const PatternMatches matches = matches_of(patterns[0]);
  if (patterns.size() == 1 && matches.is_glob &&
      !are_of_one_camera_each(paths, take.recording.columns)) {
    std::vector<TakeFiles> takes;
    takes.reserve(paths.size());
    for (const fs::path& path : paths) takes.push_back({name_below(matches.base, path), {path}});
    return takes;
  }
  if (paths.size() > 1 && !take.name) throw take.place.missing("name", "\"walk\"");
  const fs::path named = paths[0].has_filename() ? paths[0] : paths[0].parent_path();
  return {{take.name.value_or(named.stem()), paths}};
}

MatchedSources match_sources(const TakeFiles& files, const ColumnNames& columns,
                             std::span<const std::string> cameras) {
  MatchedSources matched;
  for (const fs::path& path : files.paths) {
    std::ranges::move(find_sources(path), std::back_inserter(matched.sources));
  }
  // A damaged file among them gets a camera too, so that its reader can say what is wrong with it.
  const auto needs_camera = [&](const auto& source) { return holds_one_camera(source, columns); };
  if (matched.sources.size() > 1 && std::ranges::any_of(matched.sources, needs_camera)) {
    if (const std::vector<std::string> copies = drop_copies(matched.sources); !copies.empty()) {
      matched.notes.push_back(
          fmt::format("these copies of other files are not read: {}. To read them, name only them.",
                      list_in_words(copies)));
    }
    if (const auto note = assign_cameras(matched.sources, cameras)) matched.notes.push_back(*note);
  }
  return matched;
}

}  // namespace recto
