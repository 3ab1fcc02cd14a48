#include "pipeline/calibration/origin_recording.hpp"

#include <algorithm>
#include <cmath>

#include "host/calibration/background.hpp"
#include "host/calibration/timing/timeline.hpp"
#include "host/calibration/vertical.hpp"

namespace recto::calibration {
namespace {

Recording in_frames(const std::vector<double>& numbers, Recording recording) {
  if (numbers.empty()) return recording;
  std::erase_if(recording.frames, [&](const Frame& frame) {
    return std::ranges::count(numbers, double(frame.number)) == 0;
  });
  if (!recording.frames.empty()) return recording;
  throw Error("none of the `frames` of [calibration.origin] is in the recording",
              "List frames by the numbers that the observations or the photos' names give them.");
}

}  // namespace

Origin origin_from(Recording recording, const CalibrationJob& job, const Calibration& calibration) {
  const OriginSettings& origin = job.origin.value();
  const RigFit& fit = calibration.fit;
  const std::vector<CameraClock>& clocks = calibration.clocks;
  if (origin.kind != OriginKind::floor) {
    const std::vector<SeenPoint> points =
        matched_points(in_frames(origin.frames, std::move(recording)).frames, fit, clocks);
    return (origin.kind == OriginKind::thrown ? origin_of_throw : origin_of_plumb_line)(
        points, fit, job.up, origin.height);
  }
  const auto on_floor = [&](Recording floor) {
    return find_origin(in_frames(origin.frames, std::move(floor)), fit, job.up, origin.height);
  };
  if (std::ranges::all_of(clocks, &CameraClock::is_in_step)) return on_floor(std::move(recording));

  // Whole frames keep every dot, which is best for what lies still. Fractions are for what is held.
  const Timeline timeline(std::move(recording), int(clocks.size()));
  std::vector<CameraClock> whole(clocks.size());
  for (std::size_t camera = 0; camera < clocks.size() && !job.origin_source; ++camera)
    whole[camera].offset = std::round(clocks[camera].lag_at(std::llround(origin.frames.at(0))));
  Origin plain = on_floor(timeline.resampled(whole));
  try {
    Origin exact = on_floor(timeline.resampled(clocks));
    if (exact.rms_px < 0.7 * plain.rms_px) return exact;
  } catch (const Error&) {
    // Its frames are too few to be moved, or are of another recording.
  }
  return plain;
}

}  // namespace recto::calibration
