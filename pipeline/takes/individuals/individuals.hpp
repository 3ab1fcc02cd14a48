// From the people or animals that each camera tells apart to the same ones in all cameras.
#pragma once

#include "pipeline/plan/work.hpp"
#include "pipeline/takes/recording.hpp"

namespace recto {

// A recording without a roster is returned as it is. Frame numbers and pixels never change.
[[nodiscard]] Recording match_individuals(const Take& take, Recording recording,
                                          const TakeBudget& budget, WorkContext& context);

}  // namespace recto
