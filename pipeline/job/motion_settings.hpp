// What a job says about a take beyond triangulation: tracks, bodies, filling and filtering.
#pragma once

#include <optional>
#include <vector>

#include "host/markers/trajectories/rigid_body.hpp"

namespace recto {

class JobTable;

struct MotionSettings {
  // For unlabelled dots. What is absent is measured.
  std::optional<double> match_tolerance_px, max_step;
  int max_occlusion_frames = 25, min_track_frames = 1;

  std::vector<BodyTemplate> bodies;
  bool fills_from_bodies = false;
  int max_spline_frames = 0;         // The longest gap that a spline fills.
  std::optional<double> cutoff;      // Of the low-pass filter, in cycles a frame.
  std::optional<double> lowpass_hz;  // The same, for as long as the rate is unknown.

  bool fills() const { return fills_from_bodies || max_spline_frames > 0; }
  bool smooths() const { return max_spline_frames > 0 || cutoff || lowpass_hz; }
};

// The job's [[body]] tables.
[[nodiscard]] std::vector<BodyTemplate> read_bodies(const JobTable& root);

[[nodiscard]] MotionSettings read_motion_settings(const JobTable& take,
                                                  const std::vector<BodyTemplate>& bodies);

}  // namespace recto
