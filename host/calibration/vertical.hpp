// The world's vertical from a plumb line or from a thrown object. The first point is the origin,
// and `height` is its height above the floor. Both throw Error if the points show no vertical.
#pragma once

#include "host/calibration/origin.hpp"

namespace recto::calibration {

// Up is the end of the line towards the tops of the images. Where those do not tell, the last point
// is above the first.
[[nodiscard]] Origin origin_of_plumb_line(std::span<const SeenPoint> seen, const RigFit& fit,
                                          const Eigen::Vector3d& up, double height);

// Of one point in each frame, in free flight throughout.
[[nodiscard]] Origin origin_of_throw(std::span<const SeenPoint> seen, const RigFit& fit,
                                     const Eigen::Vector3d& up, double height);

}  // namespace recto::calibration
