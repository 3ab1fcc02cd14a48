#pragma once

#include "host/calibration/origin.hpp"
#include "host/calibration/quality.hpp"
#include "pipeline/calibration/calibration_job.hpp"
#include "pipeline/plan/work.hpp"

namespace recto::calibration {

// These set the item's result and summary, and add to its warnings. `lenses` has a calibration for
// each camera, from its own recording, or none at all.
void report_calibration(const CalibrationJob& job, const Calibration& calibration,
                        const Origin& origin, std::span<const Calibration> lenses, Backend& backend,
                        Findings& findings);
void report_lenses(const CalibrationJob& job, std::span<const Calibration> lenses, Backend& backend,
                   Findings& findings);

}  // namespace recto::calibration
