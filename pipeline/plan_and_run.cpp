#include "pipeline/plan_and_run.hpp"

#include "host/base/stop.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/plan_job.hpp"
#include "pipeline/report/report.hpp"
#include "pipeline/run/admission.hpp"
#include "pipeline/store/report_files.hpp"

namespace recto {

JobRun plan_and_run(const Job& job, const RunOptions& options, Devices& devices,
                    RunObserver& observer) {
  limit_memory(options.memory_bytes, installed_bytes());
  std::optional<OutputFolder> folder;

  if (std::error_code absent; exists(state_folder(options.output), absent))
    hold_folder(options, folder);
  try {
    JobRun run;
    {
      const TraceSpan span("plan");
      run.plan = plan_job(job);
    }
    run.result = run_plan(run.plan, options, devices, observer, folder);
    return run;
  } catch (const Stopped&) {
    write_report({}, {.ending = Ending::interrupted}, hold_folder(options, folder));
    throw;
  } catch (const std::exception&) {
    if (folder) restore_report(*folder);
    throw;
  }
}

}  // namespace recto
