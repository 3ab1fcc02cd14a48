// How well a recording fixes the cameras, and which terms of their lenses it supports.
#pragma once

#include <optional>

#include "host/calibration/rig_fit.hpp"

namespace recto::calibration {

// Laid out as Fit::cofactor. Nothing if the recording leaves some unknown wholly open.
[[nodiscard]] std::optional<Eigen::MatrixXd> camera_covariance(const Target& target,
                                                               const RigFit& fit);

// The solved terms, less each group whose values over all cameras are no larger than noise would
// make them (Akaike's criterion). The focal length always stays, and so does a radial term below
// one that does.
[[nodiscard]] LensTerms supported_terms(const RigFit& fit, Eigen::MatrixXd covariance);

// The standard deviation of the distance between two cameras, as a share of it, for the least
// certain pair.
[[nodiscard]] double worst_distance_sigma(const RigFit& fit, const Eigen::MatrixXd& covariance);

}  // namespace recto::calibration
