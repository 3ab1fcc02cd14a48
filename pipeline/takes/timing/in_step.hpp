// Puts a take's cameras in step.
#pragma once

#include "pipeline/takes/recording.hpp"

namespace recto {

// Leaves the recording as it is, unless the take syncs and the motion proves a camera out of step.
// Either way it reports `offsets_frames`.
void put_in_step(const Take& take, Recording& recording, const TakeBudget& budget,
                 WorkContext& context);

}  // namespace recto
