// The one adjuster: least pixel error over a block, and how well that fixes it. The result is the
// same on every run. A cofactor is a covariance per px^2 of noise.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "host/geometry/block.hpp"
#include "host/geometry/match.hpp"

namespace recto {

struct AdjustmentLimits {
  int most_steps = 100;
  double least_gain = 1e-8;  // It ends with a step that lowers the cost by less than this share.
};

// Returns the cost in px^2, which compares fits to the same observations, or infinity where it
// cannot start. Ceres solves a joint block of wands or boards. Any other takes Levenberg-Marquardt
// steps on its normal equations directly: bench/adjustment.cpp shows what that saves.
double adjust(Block& block, const AdjustmentLimits& limits = {});
double adjust_with_ceres(Block& block, const AdjustmentLimits& limits = {});

// Where a camera puts a point, and how that depends on the unknowns.
struct Prediction {
  PhotoPoint point;
  Eigen::Matrix2d cofactor;                      // With the lens held.
  PixelByLens px_by_lens = PixelByLens::Zero();  // With the pose following the lens.
};

struct AdjustedCamera {
  Camera camera;
  Pivot pivot;
  double squared_error_px2 = 0;
  Eigen::Matrix<double, 8, 8> cofactor = Eigen::Matrix<double, 8, 8>::Zero();  // Of its PoseStep.
  Eigen::Matrix<double, 8, Eigen::Dynamic> step_by_lens;  // No columns where the lens is held.

  [[nodiscard]] Prediction predict(const Eigen::Vector3d& point) const;
};

struct Fit {
  double squared_error_px2 = 0;
  double cost_px2 = 0;  // With the priors.
  // Of each lens's terms, and then, in a joint block, of each camera's PoseStep. It is zero for the
  // unknowns that are fixed.
  Eigen::MatrixXd cofactor;
  std::vector<AdjustedCamera> cameras;  // Empty for a block whose targets or points are solved.
};

// Of the block as it stands, which counts as given. Nothing if it leaves some unknown wholly open.
[[nodiscard]] std::optional<Fit> assess(const Block& block);

struct MarkedPhoto {
  Camera camera;  // To start from.
  std::vector<SpaceMatch> matches;
};

struct LensFreedom {
  LensModel model = LensModel::none;
  int width_px = 0, height_px = 0;
  double noise_px = 1;  // Weighs the lens's prior against the marks.
};

// Photos of fixed points, which share the lens of the first. Unless that is held, it loses the
// terms that the model lacks.
[[nodiscard]] Block block_of(std::span<const MarkedPhoto> photos, const LensFreedom& freedom = {});

// Nothing if a photo's marks do not fix its camera, or one starts behind it.
[[nodiscard]] std::optional<Fit> fit_photos(std::span<const MarkedPhoto> photos,
                                            const LensFreedom& freedom = {});

}  // namespace recto
