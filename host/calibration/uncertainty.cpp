#include "host/calibration/uncertainty.hpp"

#include <algorithm>
#include <cmath>

#include "host/calibration/adjustment.hpp"
#include "host/geometry/lens_support.hpp"

namespace recto::calibration {

std::optional<Eigen::MatrixXd> camera_covariance(const Target& target, const RigFit& fit) {
  // The dots that are left all fit, so they count in full.
  const std::optional<Fit> assessed = assess(block_of(target, fit, 1e3 * fit.noise_px));
  if (!assessed) return std::nullopt;
  // Cameras that are all fixed add no rows.
  const auto size = std::ssize(fit.cameras) * (lens_term_count + PoseStep::SizeAtCompileTime);
  Eigen::MatrixXd covariance = fit.noise_px * fit.noise_px * assessed->cofactor;
  covariance.conservativeResizeLike(Eigen::MatrixXd::Zero(size, size));
  return covariance;
}

LensTerms supported_terms(const RigFit& fit, Eigen::MatrixXd covariance) {
  SolvedTerms solved;
  for (int index = 0; const Camera& camera : fit.cameras) {
    solved.add(LensScale(camera.width_px, camera.height_px).terms_of(camera.lens),
               lens_prior(camera, fit.solved_terms[index++]));
  }
  return recto::supported_terms(std::move(solved), std::move(covariance), focal_term, 2);
}

double worst_distance_sigma(const RigFit& fit, const Eigen::MatrixXd& covariance) {
  double worst = 0;
  const int count = int(fit.cameras.size());
  for (int one = 0; one < count; ++one) {
    for (int other = 0; other < one; ++other) {
      const Eigen::Vector3d apart = centre_of(fit.cameras[one]) - centre_of(fit.cameras[other]);
      // The Jacobian of the distance, times itself, by the two cameras' turns and shifts.
      std::vector<std::pair<int, double>> jacobian;
      for (const int camera : {one, other}) {
        const Pose& pose = fit.cameras[camera].camera_from_world;
        const Eigen::Vector3d turned = (camera == one ? 1 : -1) * (pose.leftCols<3>() * apart);
        const Eigen::Vector3d by_turn = cross_matrix(pose.col(3)) * turned;
        const int first = lens_term_count * count + PoseStep::SizeAtCompileTime * camera;
        for (int i = 0; i < 6; ++i)
          jacobian.emplace_back(first + i, i < 3 ? by_turn[i] : -turned[i - 3]);
      }
      double variance = 0;
      for (const auto& [row, left] : jacobian) {
        for (const auto& [column, right] : jacobian)
          variance += left * covariance(row, column) * right;
      }
      worst = std::max(worst, std::sqrt(variance) / apart.squaredNorm());
    }
  }
  return worst;
}

}  // namespace recto::calibration
