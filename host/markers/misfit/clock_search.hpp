// Two cameras that are out of step: by a constant lag, by lost frames or by unequal rates.
#pragma once

#include <optional>
#include <set>

#include "host/markers/misfit/clock.hpp"
#include "host/markers/misfit/view_pair.hpp"

namespace recto {

struct ClockFit {
  PairClock clock;
  double given_px, mended_px;  // In the held-out frames that the clock moves.
  double overall_px;           // In all held-out frames, by that clock.
  double rounded_px;           // The same, with its lags rounded to whole frames.
};

// The ratios between common frame rates.
[[nodiscard]] std::set<double> usual_rates();

// Lags of some tens of frames are always tried. Longer ones, and other rates, only on request.
enum class ClockReach { near, far };

// Nothing unless the clock makes the rays meet clearly better in frames that did not help to find
// it. `given` are the pair's residuals in step.
[[nodiscard]] std::optional<ClockFit> find_clock(const ViewPair& pair, const LogResiduals& given,
                                                 ClockReach reach);

}  // namespace recto
