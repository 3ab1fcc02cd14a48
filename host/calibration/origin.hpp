// The world's origin and axes, from something that lies on the floor.
#pragma once

#include <optional>
#include <string>

#include "host/calibration/rig_fit.hpp"

namespace recto::calibration {

struct Origin {
  Pose new_from_old;
  double rms_px = 0;      // Of the dots that set it.
  double tilt_sigma = 0;  // How far the axes may be turned, in radians.
  std::optional<std::string> warning;
  // Of a thrown object, in the world's units a frame squared, and its standard deviation.
  std::optional<double> gravity;
  double gravity_sigma = 0;
};

// The world whose `up` is `vertical`, with the first camera's right along its first axis.
[[nodiscard]] Pose upright_world(const RigFit& fit, const Eigen::Vector3d& vertical,
                                 const Eigen::Vector3d& origin, double height,
                                 const Eigen::Vector3d& up);

// The mean of the cameras' own ups.
[[nodiscard]] Eigen::Vector3d top_of_images(const RigFit& fit);

// Without a floor: the middle of the volume, with the tops of the images towards `up` on average
// and the first camera's right along the first axis. A scene keeps its own coordinates.
[[nodiscard]] Origin guess_origin(const Target& target, const RigFit& fit,
                                  const Eigen::Vector3d& up);

// Throws Error unless two or more cameras see the target, or one sees a board.
//
// Frame: its markers' coordinates are the world's. It must stand still.
// Board: its outer bottom-left corner is the origin, its rows run along the first axis and its face
//   looks up, whichever row its corners are counted from. It must stand still.
// Wand: in the first frame its position 0 is the origin and it points along the first axis. Other
//   places in which it lies give the floor's tilt.
// `height` is that of a wand's markers or a board's face above the floor.
[[nodiscard]] Origin find_origin(Recording floor, const RigFit& fit, const Eigen::Vector3d& up,
                                 double height);

}  // namespace recto::calibration
