// A camera's clock against cameras that have theirs, to about an eighth of a frame.
#pragma once

#include "host/markers/misfit/clock_search.hpp"
#include "host/markers/timing/moment_costs.hpp"

namespace recto {

// Nothing if its views meet theirs under no clock. The film must have none yet. Where a witness
// dropped frames, this camera seems to repeat as many.
[[nodiscard]] std::optional<CameraClock> find_coarse_clock(const MomentCosts& costs,
                                                           ClockReach reach);

}  // namespace recto
