// All cameras' clocks at once, from the lags between pairs of them.
#pragma once

#include "host/markers/timing/lag_readings.hpp"

namespace recto {

// For each film. A term that is not free has zeros.
struct ClockCorrections {
  std::vector<ClockTerms> changes, sigmas;
};

// The first `free_terms` of each film's clock may change. A sigma is the larger of what the views'
// scatter and the disagreement between stretches of the take give, and includes the pairs' doubts.
[[nodiscard]] ClockCorrections adjust_clocks(std::span<const CameraFilm> films,
                                             std::span<const PairReadings> pairs,
                                             std::span<const int> free_terms);

}  // namespace recto
