#pragma once

#include <optional>

#include "pipeline/job/job.hpp"
#include "pipeline/plan/plan.hpp"
#include "pipeline/takes/solved_cameras.hpp"

namespace recto {

// Reads [calibration], if the job has it, and adds the item "cameras". A wrong job or lens file
// throws; a bad recording fails only the item.
std::optional<SolvedCameras> plan_calibration(const Job& job, Plan& plan);

}  // namespace recto
