// Cameras from a wand, a board or a scene's points. The result is the same on every run.
#pragma once

#include <functional>
#include <vector>

#include "host/calibration/rig_fit.hpp"
#include "host/calibration/timing/camera_clock.hpp"

namespace recto::calibration {

struct Calibration {
  Recording recording;  // In the rig's frames, and without the dots and frames counted below.
  int still_dots = 0, resting_frames = 0;
  RigFit fit;  // With a placement for every frame that has one. The world's axes are arbitrary.
  // Of each focal length, with every lens term free that was allowed, also those then held.
  std::vector<double> focal_sigmas_px;
  std::vector<LensVector> lens_sigmas;  // The same, of every term.
  // Of the least certain distance between two cameras, as a share of it: from the covariance, or
  // from how it changes as frames are left out if that is more.
  double distance_sigma = 0;
  bool looks_flipped = false;  // The given lenses fit far better upside down.
  std::vector<CameraClock> clocks;
  // The fit's own, with each dot moved to miss as it would if it had had no part in the cameras.
  std::vector<Placement> left_out_placements;
  std::vector<PlacedPoint> left_out_points;
};

struct CalibrationSettings {
  LensTerms allowed_terms = ~skew_term;
  std::function<void(double share)> on_progress = [](double) {};
  std::vector<Frame> background;
  bool syncs = true;
  // These two are for each camera, or empty.
  std::vector<double> frame_offsets;
  std::vector<std::optional<LensVector>> given_lens_sigmas;  // Where a given lens is to be refined.
};

// A scene has one frame. Cameras with `has_lens` have their lenses given, and the others need their
// image size and `lens.fisheye`. Poses are ignored. Throws Error, with what to record again, unless
// every camera can be solved.
[[nodiscard]] Calibration calibrate(Recording recording, std::vector<Camera> cameras,
                                    const CalibrationSettings& settings = {});

// Each camera's lens from its own views of a board, whenever those were taken.
[[nodiscard]] std::vector<Calibration> calibrate_lenses(const Recording& recording,
                                                        std::span<const Camera> cameras,
                                                        LensTerms allowed_terms);

}  // namespace recto::calibration
