// The items for what was drawn on the images.
#pragma once

#include "pipeline/job/job.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

void plan_mapping(const Job& job, Plan& plan);

}  // namespace recto
