#include "pipeline/plan_and_run.hpp"

#include "host/base/stop.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/plan_job.hpp"
#include "pipeline/report/report.hpp"
#include "pipeline/run/admission.hpp"
#include "pipeline/store/report_files.hpp"

namespace recto {

Planning planning_on(Devices& devices, RunObserver& observer) {
  const auto backend = [&devices](double core_seconds) -> Backend& {
    constexpr double seconds_worth_a_gpu = 3;
    if (devices.choice.kind == DeviceChoice::Kind::automatic && devices.cards.empty() &&
        core_seconds > seconds_worth_a_gpu * devices.threads)
      open_gpus(devices);
    return devices.cards.empty() ? *devices.cpu : *devices.cards[0].backend;
  };
  return {.backend = backend,
          .show = [&observer](const std::string& doing) { observer.planning(doing); }};
}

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
      Planning planning = planning_on(devices, observer);
      planning.ties = Planning::Ties::keep;
      planning.is_forced = options.force && options.shard.is_whole();
      run.plan = plan_job(job, planning);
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
