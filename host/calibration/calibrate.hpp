// Cameras from a recording of a wand or a board. The result is the same on every run.
#pragma once

#include <functional>
#include <vector>

#include "host/calibration/rig_fit.hpp"

namespace recto::calibration {

struct Calibration {
  Recording recording;  // With its readings, and without the dots and frames counted below.
  int still_dots = 0, resting_frames = 0;
  RigFit fit;  // With a placement for every frame that has one. The world's axes are arbitrary.
  // Of each focal length, with every lens term free that was allowed, also those then held.
  std::vector<double> focal_sigmas_px;
  double distance_sigma = 0;   // See worst_distance_sigma().
  bool looks_flipped = false;  // The given lenses fit far better upside down.
};

struct CalibrationSettings {
  LensTerms allowed_terms = ~skew_term;
  std::function<void(double share)> on_progress = [](double) {};
};

// Cameras with `has_lens` keep their lenses, and the others need their image size and
// `lens.fisheye`. Poses are ignored. Throws Error, with what to record again, unless every camera
// can be solved.
[[nodiscard]] Calibration calibrate(Recording recording, std::vector<Camera> cameras,
                                    const CalibrationSettings& settings = {});

}  // namespace recto::calibration
