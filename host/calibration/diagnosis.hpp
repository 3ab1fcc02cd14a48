// What is wrong or weak in a recording, in words that say what to record again.
#pragma once

#include <string>
#include <vector>

#include "host/base/error.hpp"
#include "host/calibration/quality.hpp"

namespace recto::calibration {

[[nodiscard]] Error flat_wand_error();
[[nodiscard]] Error undetermined_error(const Target& target, const RigFit& fit);

// Throws Error naming each camera that has no pose, or too few dots that fit, and why.
void require_every_camera(const Recording& recording, const RigFit& fit);

// Throws Error if the cameras fit, but quite different ones would fit as well.
void require_firm_result(const Calibration& calibration);

// Each starts in lower case and ends with a full stop.
[[nodiscard]] std::vector<std::string> calibration_warnings(const Calibration& calibration,
                                                            const CalibrationQuality& quality);

// Those that matter where only the lenses are wanted.
[[nodiscard]] std::vector<std::string> lens_warnings(const Calibration& calibration,
                                                     const CalibrationQuality& quality);

}  // namespace recto::calibration
