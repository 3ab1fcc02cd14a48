#pragma once

#include <memory>

#include "pipeline/calibration/calibration_job.hpp"
#include "pipeline/plan/work.hpp"
#include "pipeline/takes/take_cameras.hpp"

namespace recto::calibration {

// A check leaves the cameras in `checked`.
[[nodiscard]] std::unique_ptr<Work> make_calibration_work(std::shared_ptr<const CalibrationJob> job,
                                                          CheckedCameras checked);

}  // namespace recto::calibration
