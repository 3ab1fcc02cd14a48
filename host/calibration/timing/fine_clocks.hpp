// The cameras' clocks as unknowns of the adjustment, through the velocities of their dots.
#pragma once

#include <span>
#include <vector>

#include "host/calibration/rig_fit.hpp"
#include "host/calibration/timing/camera_clock.hpp"

namespace recto::calibration {

// One step of Gauss-Newton on the offsets and drifts, with all else free to follow. `recording` is
// resampled by `clocks`, and `fit` is adjusted to it. What the motion does not prove returns to its
// `given` value, or to whole frames from that. The origin of all clocks is the recording's middle.
[[nodiscard]] std::vector<CameraClock> adjusted_clocks(const Recording& recording,
                                                       const RigFit& fit,
                                                       std::span<const CameraClock> clocks,
                                                       std::span<const CameraClock> given);

// Webcams take their frames unevenly. A board shows when each was taken, since its views then miss
// as a whole, and differently in each frame, which no steady bias does.
[[nodiscard]] bool shows_jitter(const Recording& recording, const RigFit& fit);

// One step on the time of each view, with the cameras held.
void adjust_jitter(const Recording& recording, const RigFit& fit, std::span<CameraClock> clocks);

}  // namespace recto::calibration
