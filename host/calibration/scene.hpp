// Cameras from points of the scene whose coordinates are known.
#pragma once

#include "host/calibration/rig_fit.hpp"

namespace recto::calibration {

// So that the points can be left out one by one, as frames are. Several clicks are averaged.
[[nodiscard]] Recording frame_for_each_point(const Recording& clicked);

// Resects each camera on its own, without its blunders, and places the scene with its middle at the
// origin. Throws Error for a camera that its points do not fix.
void resect_cameras(const Recording& points, RigFit& rig, LensTerms allowed_terms);

}  // namespace recto::calibration
