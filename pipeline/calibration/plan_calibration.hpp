#pragma once

#include <optional>

#include "pipeline/job/job.hpp"
#include "pipeline/takes/take_cameras.hpp"

namespace recto {

// Adds the item "cameras", if the job has a [calibration]. A wrong lens file throws; a bad
// recording fails only the item.
std::optional<TakeCameras> plan_calibration(const Job& job, Plan& plan);

}  // namespace recto
