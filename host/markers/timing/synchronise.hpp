// The clocks of a take's cameras, from the motion that they saw. docs/timing.md has the method.
#pragma once

#include "host/markers/timing/camera_clock.hpp"

namespace recto {

struct CameraTiming {
  CameraClock clock;
  double sigma_frames = 0;  // Of its offset.
  double jitter_px = 0;     // Its dots' noise from frame to frame.
};

struct Timing {
  std::vector<CameraTiming> cameras;
  int reference = 0;   // The camera whose ticks are the take's frames.
  double miss_px = 0;  // The standard deviation of what the views miss by under these clocks.
};

// Nothing unless some camera is proven to be out of step. The footage's anchors are any number of
// frames in which something is seen. Several dots of an image may have one marker, as unlabelled
// ones do, or the keypoints of people who are not yet told apart. Time and memory grow only with
// the number of dropped frames.
[[nodiscard]] std::optional<Timing> synchronise(const Footage& footage);

}  // namespace recto
