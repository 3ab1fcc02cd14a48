// The job's [[scene]] tables: models for viewers, put together from finished elements.
#pragma once

#include "pipeline/job/job.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

// Adds one item for each scene. The surfaces' items must be in the plan already.
void plan_scenes(const Job& job, Plan& plan);

}  // namespace recto
