#include "host/calibration/timing/clock_checks.hpp"

#include <algorithm>
#include <cmath>

#include "host/calibration/settling.hpp"

namespace recto::calibration {
namespace {

double count_offered(const Recording& recording, const View& view) {
  return view.readings.empty()
             ? 0
             : double(std::min(view.dots.size(), recording.target.markers.size()));
}

// For each camera, of its dots in the frames that it shares.
std::vector<double> used_shares(const Calibration& calibration) {
  std::vector<double> used(calibration.fit.cameras.size()), offered(used.size(), 1e-9);
  for (const Frame& frame : calibration.recording.frames) {
    for (const View& view : frame.views)
      offered[view.camera] +=
          frame.views.size() < 2 ? 0 : count_offered(calibration.recording, view);
  }
  for (const Placement& placement : calibration.fit.placements) {
    if (placement.dots.front().camera == placement.dots.back().camera) continue;
    for (const Dot& dot : placement.dots) ++used[dot.camera];
  }
  for (std::size_t camera = 0; camera < used.size(); ++camera) used[camera] /= offered[camera];
  return used;
}

// The mean squared residual, in which a dot that does not fit counts as `most_px`.
double bounded_error_px2(const Calibration& calibration, double most_px) {
  constexpr int frames_compared = 1000;
  const Recording& recording = calibration.recording;
  const RigFit& fit = calibration.fit;
  const std::vector<int> frames = sample_frames(recording, fit.cameras, frames_compared);
  double offered = 1e-9, saved_px2 = 0;
  for (const int frame : frames) {
    for (const View& view : recording.frames[frame].views)
      offered += count_offered(recording, view);
  }
  for (const Placement& placement :
       place_in_frames(search_within_noise(recording.target, fit), recording.frames, frames)) {
    for (const Dot& dot : placement.dots) {
      const double miss_px =
          residual_px(fit.cameras[dot.camera], recording.target, placement.world_from_target, dot);
      saved_px2 += std::max(0.0, most_px * most_px - miss_px * miss_px);
    }
  }
  return most_px * most_px - saved_px2 / offered;
}

}  // namespace

bool fits_better(const Calibration& one, const Calibration& other) {
  const double most_px = 4 * std::min(one.fit.noise_px, other.fit.noise_px);
  return bounded_error_px2(one, most_px) < bounded_error_px2(other, most_px);
}

bool bears_out_clocks(const Calibration& calibration, std::span<const CameraClock> given) {
  constexpr double near_frames = 5, least_share = 0.6, most_noise_ratio = 4;
  const std::vector<double> shares = used_shares(calibration);
  const std::vector<double> noises_px =
      noise_levels(calibration.recording.target, calibration.fit).camera_px;
  const double most_px = most_noise_ratio * std::max(0.1, std::ranges::min(noises_px));
  for (std::size_t camera = 0; camera < given.size(); ++camera) {
    const CameraClock& clock = calibration.clocks[camera];
    if (std::abs(clock.offset - given[camera].offset) < near_frames &&
        nominal_drift(clock.drift) == 0) {
      continue;
    }
    if (shares[camera] < least_share * std::ranges::max(shares) || noises_px[camera] > most_px)
      return false;
  }
  return true;
}

}  // namespace recto::calibration
