// The two steps that alternate while a target is placed: choosing its dots, and fitting its pose.
#pragma once

#include "host/calibration/placement.hpp"

namespace recto::calibration {

// The dots within `widening` gates of their markers. Each is used once.
[[nodiscard]] Candidate match_dots(const PlacementSearch& search, const Frame& frame,
                                   const Pose& world_from_target, double widening);

// A few steps towards the least pixel error, in which dots that are far off count for little.
[[nodiscard]] Pose refine_pose(const PlacementSearch& search, std::span<const Dot> dots,
                               const Pose& world_from_target);

}  // namespace recto::calibration
