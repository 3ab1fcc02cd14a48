// Where a camera's frames may belong that are far out of step, or of another rate.
#pragma once

#include "host/markers/timing/moment_costs.hpp"

namespace recto {

enum class RateChoice { same, others };

// Straight clocks that each fit at least one short burst of frames, the likeliest first. Bursts
// are matched alone, because between them frames may be lost.
[[nodiscard]] std::vector<CameraClock> find_far_clocks(const MomentCosts& costs, RateChoice rates);

}  // namespace recto
