#pragma once

#include <memory>

#include "pipeline/calibration/calibration_job.hpp"
#include "pipeline/plan/work.hpp"

namespace recto::calibration {

// A check leaves the cameras in `checked`.
[[nodiscard]] std::unique_ptr<Work> make_calibration_work(
    std::shared_ptr<const CalibrationJob> job, std::shared_ptr<std::vector<Camera>> checked);

}  // namespace recto::calibration
