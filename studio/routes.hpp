// What the studio's page can ask for. web/studio/types.ts has the shapes of the answers.
#pragma once

#include "pipeline/json/json.hpp"
#include "studio/background_run.hpp"
#include "studio/file_changes.hpp"
#include "studio/fitting.hpp"
#include "studio/images/image_routes.hpp"
#include "studio/pyramid.hpp"
#include "studio/results.hpp"
#include "studio/takes/take_routes.hpp"

namespace recto::studio {

// Safe from several threads.
class Routes {
 public:
  Routes(std::filesystem::path job_file, DeviceChoice device, int threads)
      : job_file_(std::move(job_file)), run_(device, threads) {}

  [[nodiscard]] Reply answer(const Request& request);

 private:
  Reply get(const Request& request);
  Reply post(const Request& request);
  Reply page();
  Reply status();
  Reply next_run();
  Reply zip(const Request& request);
  Reply edit(const Request& request);
  Reply lines(const Request& request);

  std::shared_ptr<const Snapshot> snapshot();
  std::shared_ptr<const Fitting> fitting();
  std::filesystem::path result_file(const std::string& name);
  ImageFile image_file(const Request& request);

  std::filesystem::path job_file_;
  std::recursive_mutex files_mutex_;  // For the snapshot and the history.
  std::shared_ptr<const Snapshot> snapshot_;
  EditHistory history_;
  std::mutex fitting_mutex_;
  std::shared_ptr<const Snapshot> fitted_snapshot_;
  int fitted_after_runs_ = 0;
  std::shared_ptr<const Fitting> fitting_;
  std::mutex next_run_mutex_;
  PyramidCache pyramids_;
  ResultFiles results_;
  TakeRoutes takes_{results_};
  ImageRoutes images_{results_};
  BackgroundRun run_;
};

}  // namespace recto::studio
