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
  if (status_.is_running) return;
  if (thread_.joinable()) thread_.join();
  status_ = {.is_running = true, .ended_runs = status_.ended_runs};
  state_.stop = false;
  thread_ = std::thread([this, job_file] { work_for(&state_, threads_, [&] { run(job_file); }); });
}

RunStatus BackgroundRun::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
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
  status_.is_running = false;
  ++status_.ended_runs;
  status_.error = error;
}

void BackgroundRun::planning(const std::string& doing) {
  const std::lock_guard lock(mutex_);
  status_.doing = doing;
}

void BackgroundRun::progress(const Progress& progress) {
  const std::lock_guard lock(mutex_);
  static_cast<Progress&>(status_) = progress;
}

}  // namespace recto::studio
