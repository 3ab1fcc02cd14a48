// Whether a take fits its cameras, and if not, which are at fault and why.
// docs/motion-capture.md describes the tests.
#pragma once

#include <array>
#include <cmath>

#include "host/markers/misfit/clock.hpp"
#include "host/markers/misfit/footage.hpp"

namespace recto {

enum class FaultKind {
  order,
  layout,
  moved,
  copied_pose,
  lag,
  part_frame,
  rate,
  lost_frames,
  other_motion
};

struct TakeFault {
  FaultKind kind = FaultKind::other_motion;
  std::vector<int> cameras;
  int other = 0;         // A camera against which it shows.
  bool is_grave = true;  // If not, the points are only less exact than they could be.
  // Typical residuals between two cameras, in frames that did not help to find it.
  double given_px = NAN, mended_px = NAN;
  // Whether the views fix `readings` or the lag, and using those has lowered the residuals.
  bool is_determined = false;
  std::vector<CameraReading> readings;  // For order and layout, one for each of `cameras`.
  PairClock clock;                      // From `other` to the camera.
  std::vector<FrameSpan> stretches;     // Empty if it holds throughout.
  std::string cause;                    // In words for the user.
};

struct Diagnosis {
  std::vector<TakeFault> faults;
  std::vector<int> spoiled_cameras;  // Those with a grave fault.
  bool has_sound_majority = true;    // Most cameras agree, and it is certain which do not.
  // The share of the squared residuals between sound cameras that another geometry would remove,
  // with a margin for what they do not show.
  double systematic_weight = 0;
};

// The same footage gives the same result on every run.
[[nodiscard]] Diagnosis diagnose(const Footage& footage);

}  // namespace recto
