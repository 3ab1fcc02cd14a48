#include "pipeline/takes/timing/in_step.hpp"

#include <algorithm>
#include <deque>

#include "host/io/motion/marker_register.hpp"
#include "pipeline/takes/timing/resampling.hpp"
#include "pipeline/takes/timing/timing_report.hpp"

namespace recto {
namespace {

// The store gives all cameras' dots of a frame at once, and they are often asked for in turn.
class RecentFrames {
 public:
  RecentFrames(const Take& take, const Recording& recording, std::uint32_t marker_stride)
      : take_(take), recording_(recording), marker_stride_(marker_stride) {}

  std::vector<MarkedDot> operator()(int camera, std::int64_t frame) {
    constexpr std::size_t most_kept = 8;
    auto kept = std::ranges::find(frames_, frame, &KeptFrame::number);
    if (kept == frames_.end()) {
      if (frames_.size() == most_kept) frames_.pop_back();
      kept = frames_.insert(frames_.begin(), {frame, recording_.store.load({frame, frame})});
    }
    const auto min_confidence = float(take_.settings.min_confidence);
    std::vector<MarkedDot> dots;
    for (const Observation& seen : kept->observations) {
      if (seen.camera != camera || seen.confidence < min_confidence) continue;
      const std::uint32_t rank = recording_.marker_rank[seen.marker];
      if (rank == MarkerList::left_out || rank % marker_stride_ != 0) continue;
      dots.push_back({rank, seen.x_px, seen.y_px});
    }
    return dots;
  }

 private:
  struct KeptFrame {
    std::int64_t number;
    std::vector<Observation> observations;
  };

  const Take& take_;
  const Recording& recording_;
  std::uint32_t marker_stride_;
  std::deque<KeptFrame> frames_;
};

// All that it is made from is the same for any order of the rows and any memory.
std::optional<Timing> timing_of(const Take& take, const Recording& recording) {
  // Beyond this, doubles would round a time by more than a thousandth of a frame.
  constexpr std::int64_t last_timed_frame = std::int64_t{1} << 42;
  constexpr std::size_t enough_markers = 80;
  Footage footage{.cameras = *take.cameras, .is_labelled = !recording.is_unlabelled()};
  FrameRange all;
  for (const FrameRange& frames : recording.camera_frames) {
    footage.spans.push_back(frames.empty() ? FrameSpan{} : FrameSpan{frames.first, frames.last});
    if (!frames.empty()) all.include(frames.first), all.include(frames.last);
  }
  if (all.empty() || std::max(-all.first, all.last) > last_timed_frame) return std::nullopt;
  for (const FrameCensus::Stretch& stretch : recording.census.stretches_in(all)) {
    footage.anchors.push_back(stretch.frames.first);
  }
  if (footage.anchors.empty()) return std::nullopt;
  const std::int64_t middle = footage.anchors[footage.anchors.size() / 2];
  const std::size_t dots = recording.store.load({middle, middle}).size() / take.cameras->size();
  footage.dots_at =
      RecentFrames(take, recording, footage.is_labelled ? dots / enough_markers + 1 : 1);
  return synchronise(footage);
}

}  // namespace

void put_in_step(const Take& take, Recording& recording, const TakeBudget& budget,
                 WorkContext& context) {
  const std::optional<Timing> timing =
      take.settings.syncs ? timing_of(take, recording) : std::nullopt;
  report_timing(take, timing, context.findings());
  if (timing) resample(take, *timing, budget, context.scratch_folder(), recording);
}

}  // namespace recto
