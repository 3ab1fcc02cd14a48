// The job's [[scene]] tables: models for viewers, put together from finished elements.
#pragma once

#include <set>

#include "pipeline/job/job.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

// Adds one item for each scene. The surfaces' items must be in the plan already. A scene has the
// `yielding_planes` only if it lists them.
void plan_scenes(const Job& job, const std::set<std::string>& yielding_planes, Plan& plan);

}  // namespace recto
