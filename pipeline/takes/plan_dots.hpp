#pragma once

#include "pipeline/job/job.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

// Checks [dots]. If it has `images` of its own, adds the item "dots", which needs no cameras.
void plan_dots(const Job& job, Plan& plan);

}  // namespace recto
