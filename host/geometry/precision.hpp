// How well a block of cameras and tie points is known. Unlike assess(), it leaves out what cameras
// have in common, so its cost follows that of one step of the adjustment.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "host/geometry/block.hpp"

namespace recto {

// All are cofactors: covariances per px^2 of noise.
struct Precision {
  std::vector<LensCovariance> lenses;
  std::vector<Eigen::Matrix<double, 6, 6>> cameras;  // Of the turn and the shift.

  // These are for the first `points` alone, and their observations, which must come first too.
  std::vector<Eigen::Matrix3d> points;
  struct OfObservation {
    Eigen::Matrix2d fitted;     // Of its weighted prediction. The residual has the rest of 1.
    Eigen::Matrix2d of_camera;  // Of the pixel at which the camera shows a fixed point there.
  };
  std::vector<OfObservation> observations;
};

// The block has no targets. Nothing if it leaves some unknown wholly open.
[[nodiscard]] std::optional<Precision> precision_of(const Block& block, int points);

}  // namespace recto
