#pragma once

#include "host/calibration/origin.hpp"
#include "host/calibration/quality.hpp"
#include "pipeline/calibration/calibration_job.hpp"
#include "pipeline/plan/work.hpp"

namespace recto::calibration {

// Sets the item's result and summary, and adds to its warnings.
void report_calibration(const CalibrationJob& job, const Calibration& calibration,
                        const CalibrationQuality& quality, const Origin& origin,
                        Findings& findings);

}  // namespace recto::calibration
