// From the recording of [calibration.origin] to the world's origin and axes.
#pragma once

#include "host/calibration/calibrate.hpp"
#include "host/calibration/origin.hpp"
#include "pipeline/calibration/calibration_job.hpp"

namespace recto::calibration {

// `recording` is whole, and in each camera's own frames.
[[nodiscard]] Origin origin_from(Recording recording, const CalibrationJob& job,
                                 const Calibration& calibration);

}  // namespace recto::calibration
