// From steps in a camera's lag to the very frames that it dropped.
//
// `steps` are the whole frames that each of the `probes` adds to a straight clock.
#pragma once

#include "host/markers/timing/moment_costs.hpp"

namespace recto {

// Over many probes, noise alone adds up to the cost of a step. So each stretch must prefer its lag
// to its neighbours' also in frames that did not help to find it, or it is given theirs.
void confirm_steps(const MomentCosts& costs, const CameraClock& line,
                   std::span<const MomentCosts::Probe> probes, std::span<int> steps);

// `clock` is straight, and fits the first probe.
void place_drops(const MomentCosts& costs, std::span<const MomentCosts::Probe> probes,
                 std::span<const int> steps, CameraClock& clock);

// Moves each of the film's drops to the frame nearby from which the later ticks fit best.
void settle_drops(const MomentCosts& costs);

}  // namespace recto
