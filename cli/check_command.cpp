#include <fmt/core.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/job_setup.hpp"
#include "cli/run_display.hpp"
#include "host/base/text.hpp"
#include "pipeline/plan_and_run.hpp"
#include "pipeline/plan_job.hpp"
#include "pipeline/run/admission.hpp"

namespace recto {
namespace {

// The output folder need not exist yet.
std::uint64_t free_bytes_at(const std::filesystem::path& output) {
  std::filesystem::path existing = std::filesystem::absolute(output);
  while (!std::filesystem::exists(existing)) existing = existing.parent_path();
  return std::filesystem::space(existing).available;
}

void show_estimate(const Plan& plan, const Outcomes& outcomes, int threads,
                   const std::filesystem::path& output) {
  Cost total;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes.status(i) != Status::pending) continue;
    const Cost cost = plan.items.brief(i).cost;
    total.output_bytes += cost.output_bytes;
    total.core_seconds += cost.core_seconds;
  }

  say(fmt::format("{} to do, {} up to date, {} would fail.", outcomes.count(Status::pending),
                  outcomes.count(Status::skipped), outcomes.count(Status::failed)));
  const std::uint64_t free_bytes = free_bytes_at(output);
  say(fmt::format("Estimated time: {} on {}. Estimated disk: {}, of {} free.",
                  in_time(total.core_seconds / threads), counted(threads, "CPU thread"),
                  in_bytes(double(total.output_bytes)), in_bytes(double(free_bytes))));
  if (total.output_bytes > free_bytes) say_warning("the outputs may not fit on the disk");
}

}  // namespace

Exit check_command(const JobArguments& arguments) {
  const Job job = read_job(arguments);
  const RunOptions options = run_options(arguments, job);
  Devices devices =
      open_devices(parse_device(arguments.device, arguments.gpu_decoder), arguments.threads);
  limit_memory(options.memory_bytes, installed_bytes());

  // No report is written, so nothing can be left to it.
  RunDisplay display(arguments.quiet, RunDisplay::Messages::all);
  Planning planning = planning_on(devices, display);
  planning.sweeps = false;
  Plan plan = plan_job(job, planning);
  display.devices_chosen(plan, devices);
  const RunResult result = check_plan(plan, options, devices);
  const Outcomes& outcomes = result.outcomes;
  for (std::size_t i = 0; i < outcomes.size(); ++i)
    display.item_finished(plan.items.brief(i), outcomes[i]);
  if (!arguments.quiet) std::ranges::for_each(result.warnings, say_warning);
  display.show_worst(plan, outcomes);
  display.show_not_used(plan);
  if (!arguments.quiet) show_estimate(plan, outcomes, devices.threads, options.output);
  return result.count(Status::failed) > 0 ? Exit::some_failed : Exit::all_done;
}

}  // namespace recto
