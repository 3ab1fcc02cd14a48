// The job's [cameras] table.
#pragma once

#include <optional>
#include <vector>

#include "host/geometry/camera.hpp"
#include "pipeline/job/job.hpp"
#include "pipeline/plan/plan.hpp"
#include "pipeline/takes/solved_cameras.hpp"

namespace recto {

struct TakeCameras {
  std::vector<Camera> cameras;                // In the job's units.
  std::vector<std::string> warnings;          // They concern every take.
  std::vector<std::string> recorded_cameras;  // See Take.
  std::optional<SolvedCameras> solved;        // If so, `cameras` are its stand-ins.
};

// Gives the cameras the table's `names`, if it has any.
void rename_cameras(const JobTable& table, std::span<Camera> cameras);

// The place of the camera that a value or a key of the table names. Throws if there is none.
[[nodiscard]] int named_camera(const JobTable& table, std::string_view key, const std::string& name,
                               std::span<const std::string> cameras);

[[nodiscard]] TakeCameras read_take_cameras(const Job& job, Plan& plan);

}  // namespace recto
