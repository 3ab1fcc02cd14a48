#include "pipeline/takes/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "host/base/text.hpp"
#include "host/io/motion/roster.hpp"
#include "pipeline/takes/image_dots.hpp"
#include "pipeline/takes/individuals/keypoint_names.hpp"

namespace recto {
namespace {

// From places among the recorded cameras to places among the take's own.
void drop_excluded_cameras(const Take& take, std::vector<Observation>& observations) {
  const std::vector<Camera>& cameras = *take.cameras;
  if (cameras.size() == take.recorded_cameras.size()) return;
  std::vector<std::uint16_t> places;
  places.reserve(take.recorded_cameras.size());
  for (const std::string& name : take.recorded_cameras) {
    places.push_back(std::ranges::find(cameras, name, &Camera::name) - cameras.begin());
  }
  for (Observation& seen : observations) seen.camera = places[seen.camera];
  std::erase_if(observations,
                [&](const Observation& seen) { return seen.camera == cameras.size(); });
}

// From the cameras, frames and pixels of the files to those of the calibration.
class VideoMapping {
 public:
  explicit VideoMapping(const Take& take) : videos_(take.videos), frames_(take.cameras->size()) {
    for (const Camera& camera : *take.cameras) {
      maps_.push_back(image_from_video(videos_.layouts.at(maps_.size()), camera));
    }
  }

  void apply(std::span<Observation> observations) {
    for (Observation& seen : observations) {
      seen.camera = videos_.true_cameras[seen.camera];
      seen.frame += videos_.frame_offsets[seen.camera];
      frames_[seen.camera].include(seen.frame);
      const Eigen::Vector3d pixel = maps_[seen.camera] * Eigen::Vector3d(seen.x_px, seen.y_px, 1);
      seen.x_px = pixel.x(), seen.y_px = pixel.y();
    }
  }

  const std::vector<FrameRange>& camera_frames() const { return frames_; }

 private:
  const VideoSettings& videos_;
  std::vector<FrameRange> frames_;
  std::vector<Eigen::Matrix3d> maps_;
};

// A frame before the second camera starts, or after all but one have stopped, holds no point.
FrameRange shared_frames(std::vector<FrameRange> of_cameras) {
  std::ranges::sort(of_cameras, {}, &FrameRange::first);
  const std::int64_t first = of_cameras[1].first;
  std::ranges::sort(of_cameras, std::greater(), &FrameRange::last);
  if (of_cameras[1].last >= first) return {first, of_cameras[1].last};
  throw Error("with these `frame_offsets` no two cameras share a frame",
              "An offset is added to that camera's frame numbers.");
}

// The views of a marker that is spelt in two ways never meet.
std::optional<std::string> doubt_spelling(std::span<const std::string> markers) {
  std::unordered_map<std::string, const std::string*> first_spelling;
  for (const std::string& name : markers) {
    const std::string key = folded(name.substr(0, name.find_last_not_of(".,;") + 1));
    const auto [first, is_new] = first_spelling.emplace(key, &name);
    if (is_new) continue;
    return fmt::format(R"(the markers "{}" and "{}" are spelt almost alike, but count as two.)",
                       *first->second, name);
  }
  return std::nullopt;
}

}  // namespace

std::vector<Observation> Recording::ranked(std::vector<Observation> observations) const {
  for (Observation& seen : observations) seen.marker = marker_rank[seen.marker];
  std::erase_if(observations, [](const auto& seen) { return seen.marker == MarkerList::left_out; });
  return observations;
}

void name_markers(const Take& take, std::span<const MarkerName> names, Recording& recording,
                  std::vector<std::string>& warnings) {
  recording.markers = as_the_job_calls(take, names);
  if (!recording.is_unlabelled() && std::ranges::count(recording.markers, std::string()) > 0) {
    throw Error({take.sources[0].path}, "only some of the take's files have a `marker` column",
                "Give all of them one, or none.");
  }
  if (const auto doubt = doubt_spelling(recording.markers)) warnings.push_back(*doubt);
  if (const auto doubt = doubt_skeleton(take, recording, names)) warnings.push_back(*doubt);
}

std::uint64_t source_bytes(std::span<const ObservationSource> sources) {
  constexpr std::uint64_t usual_openpose_bytes = 1000;
  std::uint64_t total = 0;
  for (const ObservationSource& source : sources) {
    total += source.files.empty() ? File::open(source.path).size()
                                  : source.files.size() * usual_openpose_bytes;
  }
  return total;
}

Recording read_recording(const Take& take, const TakeBudget& budget,
                         const std::filesystem::path& scratch_folder,
                         std::vector<std::string>& warnings,
                         const std::function<void(double)>& progress) {
  Recording recording{.store = ObservationStore(scratch_folder, budget.run_bytes)};
  MarkerRegister markers(take.sources);
  const double total_bytes = double(source_bytes(take.sources)) + 1;
  double read_bytes = 0;
  const ObservationOptions options{.cameras = take.recorded_cameras,
                                   .columns = take.settings.recording.columns,
                                   .blocks_in_flight = budget.parts_at_once,
                                   .allows_unlabelled = true};
  VideoMapping mapping(take);
  std::vector<bool> has_observations(take.sources.size());
  const BlockSink keep = [&](ObservationBlock& block) {
    if (!block.observations.empty()) has_observations[block.observations[0].source] = true;
    drop_excluded_cameras(take, block.observations);
    mapping.apply(block.observations);
    markers.renumber(block);
    recording.census.add(block.observations);
    recording.store.add(block.observations);
    recording.sample.add(block.observations, markers.hashes());
    if (!block.frames.empty()) {
      recording.frames.include(block.frames.first);
      recording.frames.include(block.frames.last);
    }
    for (const std::string& warning : block.warnings) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
    read_bytes += double(block.file_bytes);
    progress(read_bytes / total_bytes);
  };
  take.images ? read_image_dots(*take.images, options, keep)
              : read_observations(take.sources, options, keep);
  if (recording.store.size() == 0) {
    throw Error({take.sources[0].path}, "there is no observation in the take",
                "Export the tracks again, or remove the take.");
  }
  for (std::size_t index = 0; index < take.sources.size() && !take.images; ++index) {
    if (has_observations[index]) continue;
    warnings.push_back(
        fmt::format("{} holds no observation.", take.sources[index].path.filename().string()));
  }
  recording.camera_frames = mapping.camera_frames();
  if (!take.settings.videos.frame_offsets.empty()) {
    recording.frames = shared_frames(recording.camera_frames);
  }
  recording.store.finish();
  recording.roster = markers.roster();
  if (recording.roster) return recording;
  MarkerList list = markers.list(warnings);
  recording.marker_rank = std::move(list.ranks);
  name_markers(take, list.names, recording, warnings);
  return recording;
}

}  // namespace recto
