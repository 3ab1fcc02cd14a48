// Which cameras a calibration has, and what is known of them beforehand.
#pragma once

#include <string>
#include <vector>

#include "host/io/cameras/camera_file.hpp"
#include "pipeline/calibration/calibration_job.hpp"
#include "pipeline/plan/plan.hpp"

namespace recto::calibration {

// From `intrinsics`, which may hold a single lens for all cameras. Empty without that key.
[[nodiscard]] CameraFile read_given_lenses(const StatedNames& intrinsics, Plan& plan);

// Those of the lens recordings, or else of the shared one, in natural order. Throws if a table
// cannot be read.
[[nodiscard]] std::vector<std::string> camera_names_in(const CalibrationJob& job);

// Fills in the job's cameras: the given lenses, or else one for each of the names.
void choose_cameras(CameraFile given, std::vector<std::string> names, CalibrationJob& job);

}  // namespace recto::calibration
