// How well a recording fixes the cameras, and which terms of their lenses it supports.
#pragma once

#include "host/calibration/linear_rig.hpp"

namespace recto::calibration {

// The groups of terms with which the cameras predict frames and points better that were left out of
// the adjustment. A radial term stays below one that does. The focal length is tested only in
// lenses that were given.
[[nodiscard]] LensTerms admitted_terms(const RigFit& fit, const LinearRig& rig,
                                       LinearRig::Solution solution);

// The standard deviation of the distance between two cameras, as a share of it, for the least
// certain pair.
[[nodiscard]] double worst_distance_sigma(const RigFit& fit, const Eigen::MatrixXd& covariance);

}  // namespace recto::calibration
