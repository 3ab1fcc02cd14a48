// The items for drawings at scale, as PDF.
#pragma once

#include "pipeline/job/job.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

void plan_sheets(const Job& job, Plan& plan);

}  // namespace recto
