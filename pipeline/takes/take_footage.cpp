#include "pipeline/takes/take_footage.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "host/io/motion/marker_register.hpp"

namespace recto {
namespace {

// Frames that hold observations, however far apart their numbers are.
std::vector<std::int64_t> known_frames(const Recording& recording) {
  std::set<std::int64_t> frames;
  for (const Observation& seen : recording.sample.observations()) frames.insert(seen.frame);
  for (const FrameRange& chunk : recording.store.cut_into_chunks(recording.store.size() / 500)) {
    frames.insert(chunk.first);
  }
  return {frames.begin(), frames.end()};
}

std::vector<std::int64_t> spread_anchors(std::span<const std::int64_t> frames,
                                         double dots_per_frame) {
  constexpr double wanted_dots = 40'000, fewest = 12, most = 200;
  const std::size_t count =
      std::min(frames.size(), std::size_t(std::clamp(wanted_dots / dots_per_frame, fewest, most)));
  std::vector<std::int64_t> anchors;
  for (std::size_t at = 0; at < count; ++at) {
    anchors.push_back(frames[(2 * at + 1) * frames.size() / (2 * count)]);
  }
  return anchors;
}

double dots_per_frame_of(const Recording& recording, std::span<const std::int64_t> frames) {
  double dots = 0, count = 0;
  for (std::size_t at = 0; at < frames.size(); at += frames.size() / 8 + 1, ++count) {
    dots += double(recording.store.load({frames[at], frames[at]}).size());
  }
  return std::max(dots / count, 1.0);
}

}  // namespace

Diagnosis diagnose_take(const Take& take, const Recording& recording,
                        std::optional<FrameSpan> stretch) {
  constexpr std::size_t fewest_frames = 8, most_stretch_frames = 1000;
  constexpr double enough_markers = 48;
  std::vector<std::int64_t> frames;
  if (stretch) {
    const std::int64_t step = stretch->count() / std::int64_t(most_stretch_frames) + 1;
    for (auto frame = stretch->first; frame <= stretch->last; frame += step)
      frames.push_back(frame);
  } else {
    frames = known_frames(recording);
  }
  const bool is_labelled = !recording.is_unlabelled();
  if (is_labelled && !stretch && frames.size() < fewest_frames) {
    const LabelledPoints points = group_by_label(recording.sample.observations(), take, recording);
    Footage still = footage_of(*take.cameras, points.sightings);
    still.layouts = take.videos.layouts;
    return diagnose(still);
  }

  const double dots = dots_per_frame_of(recording, frames);
  const double stride =
      is_labelled ? std::ceil(dots / double(take.cameras->size()) / enough_markers) : 1;
  Footage footage{.cameras = *take.cameras,
                  .layouts = take.videos.layouts,
                  .anchors = spread_anchors(frames, dots / stride),
                  .is_labelled = is_labelled};
  for (const auto& [first, last] : recording.camera_frames) {
    footage.spans.push_back(first <= last ? FrameSpan{first, last} : FrameSpan{});
  }
  const auto min_confidence = float(take.settings.min_confidence);
  footage.dots_at = [&](int camera, std::int64_t frame) {
    std::vector<MarkedDot> found;
    for (const Observation& seen : recording.store.load({frame, frame})) {
      if (seen.camera != camera || seen.confidence < min_confidence) continue;
      const std::uint32_t rank = recording.marker_rank[seen.marker];
      if (rank == MarkerList::left_out || rank % std::uint32_t(stride) != 0) continue;
      found.push_back({rank, seen.x_px, seen.y_px});
    }
    return found;
  };
  return diagnose(footage);
}

}  // namespace recto
