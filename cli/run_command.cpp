#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "cli/console.hpp"
#include "cli/job_setup.hpp"
#include "cli/run_display.hpp"
#include "host/base/file.hpp"
#include "host/io/image/huge_pages.hpp"
#include "pipeline/plan/trace.hpp"
#include "pipeline/plan_and_run.hpp"
#include "pipeline/run/admission.hpp"

namespace recto {
namespace {

void show_summary(const RunResult& result, const RunOptions& options, const RunDisplay& display,
                  double seconds) {
  const std::string report = options.output / "report.html";
  say(fmt::format("{} done, {} up to date, {} failed, in {}. Report: {}",
                  result.count(Status::done), result.count(Status::skipped),
                  result.count(Status::failed), in_time(seconds), report));
  if (display.hidden_messages() > 0) {
    say(fmt::format("The report has {} more errors and warnings.", display.hidden_messages()));
  }
}

Exit conclude(const RunResult& result) {
  if (result.ending == Ending::disk_full) {
    say_error(result.why_stopped);
    return Exit::stopped;
  }
  if (result.ending == Ending::interrupted) {
    say("Interrupted. Run the same command again to resume.");
    return Exit::interrupted;
  }
  return result.count(Status::failed) > 0 ? Exit::some_failed : Exit::all_done;
}

// Before the run, so that a wrong path costs neither the run nor a file that is not a trace.
void claim_trace_file(const std::filesystem::path& path) {
  if (std::filesystem::exists(path) && !is_trace_or_empty(File::open(path))) {
    throw Error({path}, "--trace would overwrite this file",
                "Name a new file, or an earlier trace.");
  }
  File::append(path).close();
}

}  // namespace

Exit run_command(const JobArguments& arguments) {
  const Job job = read_job(arguments);
  const RunOptions options = run_options(arguments, job);
  // Under no `--memory` the items share half of the machine's, so the other half has room for this.
  if (arguments.memory.empty())
    keep_spare_pages(std::min<std::uint64_t>(installed_bytes() / 8, 1 << 30));
  const auto started = std::chrono::steady_clock::now();
  Devices devices =
      open_devices(parse_device(arguments.device, arguments.gpu_decoder), arguments.threads);
  if (!arguments.trace.empty()) {
    claim_trace_file(arguments.trace);
    start_trace();
  }

  RunDisplay display(arguments.quiet, RunDisplay::Messages::a_screenful);
  const auto [plan, result] = plan_and_run(job, options, devices, display);
  show_status("");
  if (!arguments.trace.empty()) write_file(arguments.trace, finish_trace());
  if (!arguments.quiet) std::ranges::for_each(result.warnings, say_warning);
  display.show_worst(plan, result.outcomes);
  display.show_not_used(plan);
  if (!arguments.quiet) {
    show_summary(result, options, display,
                 std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
  }
  return conclude(result);
}

}  // namespace recto
