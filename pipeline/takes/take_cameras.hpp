// The cameras of a job's takes: read from a file, or solved by an earlier item.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "host/geometry/camera.hpp"
#include "pipeline/job/take_settings.hpp"
#include "pipeline/plan/plan.hpp"
#include "pipeline/takes/dlt_cameras.hpp"

namespace recto {

inline constexpr const char* solved_cameras_file = "cameras.toml";

// `recto check` writes no file, so there the calibration leaves its cameras here.
using CheckedCameras = std::shared_ptr<std::vector<Camera>>;

struct TakeCameras {
  // In the job's units. While they are yet to be solved, they have only names and image sizes.
  std::vector<Camera> cameras;
  std::vector<std::string> warnings;          // They concern every take.
  std::vector<std::string> recorded_cameras;  // See Take.
  std::optional<std::size_t> solved_by;       // That item's place in the plan.
  CheckedCameras checked;
  std::optional<CoefficientPixels> coefficients;  // For those with a lens or an image size.
};

[[nodiscard]] TakeCameras read_take_cameras(const CamerasSettings& settings,
                                            const std::string& units, Plan& plan);

[[nodiscard]] std::vector<std::string> names_of(std::span<const Camera> cameras);

// Does nothing if there are no names.
void rename_cameras(const StatedNames& names, std::span<Camera> cameras);

// The camera's place. Throws if there is none.
[[nodiscard]] int named_camera(const StatedName& name, std::span<const std::string> cameras);

}  // namespace recto
