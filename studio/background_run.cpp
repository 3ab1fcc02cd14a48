#include "studio/background_run.hpp"

#include "host/base/stop.hpp"
#include "pipeline/plan_and_run.hpp"

namespace recto::studio {

BackgroundRun::~BackgroundRun() {
  stop();
  if (thread_.joinable()) thread_.join();
}

void BackgroundRun::start(const std::filesystem::path& job_file) {
  const std::lock_guard lock(mutex_);
  if (is_running_) return;
  if (thread_.joinable()) thread_.join();
  is_running_ = true;
  state_.stop = false;
  progress_ = {};
  error_.clear();
  thread_ = std::thread([this, job_file] { work_for(&state_, threads_, [&] { run(job_file); }); });
}

void BackgroundRun::stop() {
  const std::lock_guard lock(mutex_);
  state_.stop = true;
}

Json BackgroundRun::to_json() const {
  const std::lock_guard lock(mutex_);
  return {{"is_running", is_running_},      {"ended_runs", ended_runs_},
          {"finished", progress_.finished}, {"total", progress_.total},
          {"share", progress_.share},       {"error", error_}};
}

void BackgroundRun::run(const std::filesystem::path& job_file) {
  const char* const stopped = "The run was stopped. The next one resumes it.";
  std::string error;
  try {
    const Job job = read_job(job_file);
    Devices devices = open_devices(device_, threads_);
    const RunResult result = plan_and_run(job, {job.output, job.file}, devices, *this).result;
    error = result.ending == Ending::interrupted ? stopped : result.why_stopped;
  } catch (const Stopped&) {
    error = stopped;
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  const std::lock_guard lock(mutex_);
  is_running_ = false;
  ++ended_runs_;
  error_ = error;
}

void BackgroundRun::progress(const Progress& progress) {
  const std::lock_guard lock(mutex_);
  progress_ = progress;
}

}  // namespace recto::studio
