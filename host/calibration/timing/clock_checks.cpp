#include "host/calibration/timing/clock_checks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace recto::calibration {
namespace {

// For each camera, of its dots in the frames that were placed, or else in all that it shares.
std::vector<double> used_shares(const Calibration& calibration, bool of_every_frame) {
  const Recording& recording = calibration.recording;
  std::vector<double> used(calibration.fit.cameras.size()), offered(used.size(), 1e-9);
  const auto offer = [&](const Frame& frame) {
    for (const View& view : frame.views) {
      if (frame.views.size() < 2 || view.readings.empty()) continue;
      offered[view.camera] += double(std::min(view.dots.size(), recording.target.markers.size()));
    }
  };
  for (const Placement& placement : calibration.fit.placements) {
    if (!of_every_frame) offer(recording.frames[placement.frame]);
    if (placement.dots.front().camera == placement.dots.back().camera) continue;
    for (const Dot& dot : placement.dots) ++used[dot.camera];
  }
  if (of_every_frame) std::ranges::for_each(recording.frames, offer);
  for (std::size_t camera = 0; camera < used.size(); ++camera) used[camera] /= offered[camera];
  return used;
}

}  // namespace

bool fits_better(const Calibration& one, const Calibration& other) {
  const auto used = [](const Calibration& calibration) {
    const std::vector<double> shares = used_shares(calibration, false);
    return std::accumulate(shares.begin(), shares.end(), 0.0);
  };
  const double ratio = one.fit.noise_px / other.fit.noise_px;
  return ratio < 0.8 || (ratio < 1.05 && used(one) > 0.99 * used(other));
}

bool bears_out_clocks(const Calibration& calibration, std::span<const CameraClock> given) {
  constexpr double near_frames = 5, least_share = 0.6, most_noise_ratio = 4;
  const std::vector<double> shares = used_shares(calibration, true);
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
