// A generated room with known cameras, and how near a calibration comes to them.
#pragma once

#include <vector>

#include "examples/markers/synthetic_recording.hpp"
#include "host/calibration/calibrate.hpp"
#include "host/calibration/quality.hpp"

namespace recto::calibration {

inline const std::vector<double> three_markers{0, 0.16, 0.5}, two_markers{0, 0.5};
inline const Flaws usual_flaws{.noise_px = 0.2, .wrong_share = 0.05};

std::vector<Camera> studio_cameras(int count);
std::vector<Pose> studio_path(int frames);

CalibrationQuality quality_of(const Calibration& calibration);
std::string warnings_of(const Calibration& calibration);

}  // namespace recto::calibration
