#pragma once

#include <optional>

#include "pipeline/job/job.hpp"
#include "pipeline/plan/plan.hpp"
#include "pipeline/takes/solved_cameras.hpp"

namespace recto {

// Reads [cameras] and [[take]], and adds an item for each take. A wrong job or camera file throws;
// a bad observation file fails only its take. Without [cameras], takes use the `solved` ones.
void plan_takes(const Job& job, Plan& plan, const std::optional<SolvedCameras>& solved);

}  // namespace recto
