#pragma once

#include "pipeline/job/job.hpp"
#include "pipeline/run/run_plan.hpp"

namespace recto {

struct JobRun {
  Plan plan;
  RunResult result;
};

// The run counts as under way while it plans, which can take minutes. A job that is refused leaves
// its output folder as it was. Call it within work_for().
[[nodiscard]] JobRun plan_and_run(const Job& job, const RunOptions& options, Devices& devices,
                                  RunObserver& observer);

// Both must outlive the plan.
[[nodiscard]] Planning planning_on(Devices& devices, RunObserver& observer);

}  // namespace recto
