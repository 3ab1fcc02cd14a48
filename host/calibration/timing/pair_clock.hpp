// One camera's clock against another's, by where their trails agree best.
#pragma once

#include "host/calibration/timing/trail_pair.hpp"

namespace recto::calibration {

// Trails with a larger residual do not match at all.
inline constexpr double matching_residual = 0.025;

enum class Reach { near, far };  // Only `far` tries lags of any size, and other rates.

// It is `start`, unless another makes the rays meet far better.
[[nodiscard]] ClockTrial search_pair_clock(const Trail& first, const CameraClock& first_clock,
                                           const Trail& second, const CameraClock& start,
                                           Reach reach);

}  // namespace recto::calibration
