// Cameras that an earlier item of the same job solves, so that takes are planned without them.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/geometry/camera.hpp"
#include "pipeline/plan/work.hpp"

namespace recto {

inline constexpr const char* solved_cameras_file = "cameras.toml";

struct SolvedCameras {
  std::size_t item = 0;           // Its place in the plan.
  std::vector<Camera> stand_ins;  // With their names and image sizes, in the file's order.
  std::vector<std::string> recorded_cameras;  // See Take.
  // `recto check` writes no file, so there the calibration leaves its cameras here.
  std::shared_ptr<std::vector<Camera>> checked = std::make_shared<std::vector<Camera>>();
};

using WorkWithCameras = std::function<std::unique_ptr<Work>(std::vector<Camera>)>;

// Makes the work once the cameras are there.
[[nodiscard]] std::unique_ptr<Work> work_after_calibration(SolvedCameras solved,
                                                           WorkWithCameras make_work);

}  // namespace recto
