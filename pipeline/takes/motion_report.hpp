// The figures and warnings of matching, filling and rigid bodies, added to a take's.
#pragma once

#include "pipeline/takes/dot_tracking.hpp"
#include "pipeline/takes/finisher.hpp"

namespace recto {

// Then throws if no dot was matched.
void report_dots(const Take& take, const MatchingResult& matching, Findings& findings);

void report_finish(const Take& take, const FinishTally& tally, Findings& findings);

}  // namespace recto
