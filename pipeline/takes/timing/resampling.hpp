// A recording as its cameras would have made it in step.
#pragma once

#include "host/markers/timing/synchronise.hpp"
#include "pipeline/takes/recording.hpp"

namespace recto {

// Each view comes from the camera's nearest frame, and is moved along its path. Its confidence
// then allows for the noise and the error of that. No view is made up for a frame that lacks it.
void resample(const Take& take, const Timing& timing, const TakeBudget& budget,
              const std::filesystem::path& scratch_folder, Recording& recording);

}  // namespace recto
