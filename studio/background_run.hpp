// `recto run` on a thread of its own, with its progress for the page.
#pragma once

#include <mutex>
#include <thread>

#include "host/base/run_state.hpp"
#include "pipeline/json/json.hpp"
#include "pipeline/run/run_plan.hpp"

namespace recto::studio {

class BackgroundRun final : RunObserver {
 public:
  explicit BackgroundRun(DeviceChoice device, int threads) : device_(device), threads_(threads) {}
  ~BackgroundRun() override;

  // Does nothing while one is under way.
  void start(const std::filesystem::path& job_file);
  void stop();

  [[nodiscard]] Json to_json() const;

 private:
  void run(const std::filesystem::path& job_file);
  void progress(const Progress& progress) override;

  DeviceChoice device_;
  int threads_;
  RunState state_;
  mutable std::mutex mutex_;
  bool is_running_ = false;
  int ended_runs_ = 0;
  Progress progress_;
  std::string error_;
  std::thread thread_;
};

}  // namespace recto::studio
