// OpenPose's JSON: a file for each camera and frame, with x, y and confidence of each keypoint.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "host/base/clutter.hpp"
#include "host/base/limits.hpp"
#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/io/motion/camera_names.hpp"
#include "host/io/motion/observation_formats.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

struct FrameFileName {
  std::string prefix;
  std::int64_t frame = 0;
};

// The last number is the frame: walk_cam1_000000000012_keypoints.json, cam01.0012.json.
FrameFileName split_name(const fs::path& file) {
  constexpr const char* digits = "0123456789";
  const std::string stem = file.stem().string();
  const std::size_t last = stem.find_last_of(digits);
  const std::size_t first = last == stem.npos ? 0 : stem.find_last_not_of(digits, last) + 1;
  FrameFileName name{stem.substr(0, first)};
  if (std::from_chars(&stem[first], stem.data() + stem.size(), name.frame).ec != std::errc()) {
    throw Error({file}, "the file's name holds no frame number",
                "Keep only OpenPose's own files in its folders.");
  }
  return name;
}

// Python writes NaN and Infinity, and C++ nan and inf, although JSON has no such numbers.
std::string with_nulls(std::string_view text) {
  std::string json;
  json.reserve(text.size());
  while (!text.empty()) {
    std::size_t length = 1;
    if (text[0] == '"') {
      while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
      ++length;
    } else if (text.substr(text[0] == '-', 1).find_first_of("nNiI") == 0) {
      double number = 0;
      const auto [stop, failure] = std::from_chars(text.begin(), text.end(), number);
      if (failure == std::errc()) {
        json += "null";
        text.remove_prefix(stop - text.begin());
        continue;
      }
    } else {
      length = text.find_first_of("\"-nNiI", 1);
    }
    json += text.substr(0, length);
    text.remove_prefix(std::min(length, text.size()));
  }
  return json;
}

std::vector<std::vector<double>> read_people(const fs::path& file) {
  const std::string text = with_nulls(read_text(file));
  refuse_deep_nesting(text, file);
  const char* remedy = "Write the file again with OpenPose's --write_json.";
  std::vector<std::vector<double>> people;
  try {
    const nlohmann::json document = nlohmann::json::parse(text);
    for (const nlohmann::json& person : document.at("people")) {
      if (person.empty()) continue;  // Pose2Sim leaves {} for a person whom this camera lost.
      std::vector<double>& values = people.emplace_back();
      for (const nlohmann::json& value : person.at("pose_keypoints_2d")) {
        values.push_back(value.is_null() ? NAN : value.get<double>());
      }
      if (values.size() % 3 != 0) throw Error({file}, "the keypoints are not triples", remedy);
    }
  } catch (const nlohmann::json::parse_error& error) {
    throw Error({file, 1 + count_line_ends(std::string_view(text).substr(0, error.byte - 1))},
                "the file is not valid JSON, and may be cut short", remedy);
  } catch (const nlohmann::json::exception&) {
    throw Error({file}, "the file has no \"people\" with numbers in \"pose_keypoints_2d\"", remedy);
  }
  return people;
}

double total_confidence(const std::vector<double>& values) {
  double total = 0;
  for (std::size_t at = 0; at < values.size(); at += 3) {
    if (std::isfinite(values[at] + values[at + 1])) total += std::max(0.0, values[at + 2]);
  }
  return total;
}

// The most confident first. Pose2Sim keeps a place for each person whom it has lost.
void rank_people(std::vector<std::vector<double>>& people, const fs::path& file) {
  constexpr std::size_t most_people = 1000;
  if (people.size() > most_people) {
    throw Error({file}, fmt::format("the frame holds more than {} people", most_people),
                "Write it again with OpenPose's --number_people_max.");
  }
  std::ranges::stable_sort(people, std::greater(), total_confidence);
  while (people.size() > 1 && total_confidence(people.back()) == 0) people.pop_back();
}

ObservationBlock parse_frames(std::span<const fs::path> files, const SourceReading& reading) {
  ObservationBlock block{.owner_kind = OwnerKind::track};
  std::vector<std::vector<std::uint32_t>> markers;  // By rank and keypoint.
  for (const fs::path& file : files) {
    const std::int64_t frame = split_name(file).frame;
    block.frames.include(frame);
    std::vector<std::vector<double>> people = read_people(file);
    rank_people(people, file);
    markers.resize(std::max(markers.size(), people.size()));
    for (std::size_t rank = 0; rank < people.size(); ++rank) {
      for (std::size_t keypoint = 0; keypoint < people[rank].size() / 3; ++keypoint) {
        if (keypoint == markers[rank].size()) {
          markers[rank].push_back(block.markers.size());
          block.markers.push_back(std::to_string(keypoint));
          block.owners.push_back(rank == 0 ? "" : std::to_string(rank + 1));
        }
        const double* triple = &people[rank][3 * keypoint];
        block.add({frame, triple[0], triple[1], float(triple[2]), markers[rank][keypoint], 0,
                   reading.own_camera()});
      }
    }
  }
  return block;
}

}  // namespace

std::vector<ObservationSource> find_openpose(const fs::path& path) {
  std::map<fs::path, std::vector<fs::path>> series;
  std::error_code failure;
  for (fs::recursive_directory_iterator entry(path, failure); !failure && entry != end(entry);
       entry.increment(failure)) {
    throw_if_stopped();
    const fs::path& file = entry->path();
    if (entry.depth() > 0 || is_clutter(file)) entry.disable_recursion_pending();
    if (is_clutter(file)) continue;
    if (folded(file.extension().string()) != ".json") continue;
    series[file.parent_path() / split_name(file).prefix].push_back(file);
  }
  if (failure) throw_file_error(path, "read", failure.value());
  if (series.empty()) {
    throw Error({path}, "the folder holds no OpenPose files",
                "Name a file, or make a take of each with a glob such as \"takes/*.csv\".");
  }
  std::vector<ObservationSource> sources;
  for (auto& [start, files] : series) {
    std::ranges::sort(files);
    sources.push_back({start, std::move(files)});
  }
  std::ranges::sort(sources, natural_less, [](const auto& source) { return source.path.string(); });
  return sources;
}

void read_openpose(const SourceReading& reading) {
  constexpr std::size_t files_per_job = 64;
  std::span<const fs::path> files = reading.source.files;
  parse_in_parallel(reading, [&]() -> ParseJob {
    if (files.empty()) return {};
    const auto part = files.first(std::min(files_per_job, files.size()));
    files = files.subspan(part.size());
    return [part, &reading] { return parse_frames(part, reading); };
  });
}

}  // namespace recto
