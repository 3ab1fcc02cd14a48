// `recto run` on a thread of its own, with its progress for the page.
#pragma once

#include <mutex>
#include <thread>

#include "host/base/run_state.hpp"
#include "pipeline/run/run_plan.hpp"

namespace recto::studio {

struct RunStatus : Progress {
  bool is_running = false;
  int ended_runs = 0;
  std::string doing;  // While it plans.
  std::string error;  // Of the last one.
};

class BackgroundRun final : RunObserver {
 public:
  explicit BackgroundRun(DeviceChoice device, int threads) : device_(device), threads_(threads) {}
  ~BackgroundRun() override;

  // Does nothing while one is under way.
  void start(const std::filesystem::path& job_file);
  void stop() { state_.stop = true; }

  [[nodiscard]] RunStatus status() const;

 private:
  void run(const std::filesystem::path& job_file);
  void planning(const std::string& doing) override;
  void progress(const Progress& progress) override;

  DeviceChoice device_;
  int threads_;
  RunState state_;
  mutable std::mutex mutex_;
  RunStatus status_;
  std::thread thread_;
};

}  // namespace recto::studio
