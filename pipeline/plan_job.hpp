#pragma once

#include "pipeline/job/job.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto {

// Reads and fits everything that the items depend on. Throws if the job is wrong.
[[nodiscard]] Plan plan_job(const Job& job, const Planning& planning = {},
                            const UnreadablePhotos& left_out = {});

}  // namespace recto
