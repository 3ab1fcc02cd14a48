#include "host/calibration/uncertainty.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "host/calibration/adjustment.hpp"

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
  std::vector<double> offsets, prior_sigmas;
  for (int index = 0; const Camera& camera : fit.cameras) {
    const LensPrior prior = lens_prior(camera, fit.solved_terms[index++]);
    const LensVector terms = LensScale(camera.width_px, camera.height_px).terms_of(camera.lens);
    for (int term = 0; term < lens_term_count; ++term) {
      offsets.push_back(terms[term] - prior.mean[term]);
      prior_sigmas.push_back(prior.sigma[term]);
    }
  }
  const int count = int(offsets.size());
  LensTerms supported = focal_term;
  for (const LensTermGroup& group : lens_term_groups | std::views::drop(1) | std::views::reverse) {
    std::vector<int> tested;
    double determined = 0;  // How many of them the dots fix, rather than the prior.
    for (int index = 0; index < count; ++index) {
      if (!group.terms[index % lens_term_count] || prior_sigmas[index] == 0) continue;
      tested.push_back(index);
      determined += 1 - covariance(index, index) / std::pow(prior_sigmas[index], 2);
    }
    if (tested.empty()) continue;
    // Setting each to zero in turn adds up their Mahalanobis distance. The other terms take over
    // what these explained, and may be needed all the more.
    std::vector<double> rest = offsets;
    Eigen::MatrixXd narrowed = covariance.topLeftCorner(count, count);
    double distance2 = 0;
    for (const int index : tested) {
      const Eigen::VectorXd coupling = narrowed.col(index);
      const double variance = coupling[index], value = rest[index];
      distance2 += variance > 0 ? value * value / variance : INFINITY;
      for (int other = 0; other < count; ++other) {
        rest[other] -= coupling[other] * value / variance;
        narrowed.col(other) -= coupling[other] / variance * coupling;
      }
    }
    const bool is_below_kept_term =
        (group.terms & (k1_term | k2_term)).any() && (supported & (k2_term | k3_term)).any();
    if (is_below_kept_term || distance2 > 2 * determined) {
      supported |= group.terms;
    } else {
      offsets = std::move(rest), covariance = std::move(narrowed);
    }
  }
  return supported;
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
