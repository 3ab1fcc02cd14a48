#include "host/geometry/plane_viewpoint.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <cmath>

namespace recto {

Eigen::Vector3d viewpoint_over_plane(const Camera& camera, int width_px, int height_px,
                                     std::optional<double> prior_focal_px) {
  // The plane's axes come out square and equal to about this share; the prior holds to a factor e.
  constexpr double axes_sigma = 0.003, log_focal_reach = 2.5;
  Eigen::Matrix3d centred_from_camera = camera_matrix(camera.lens);
  centred_from_camera(0, 2) -= (width_px - 1) / 2.0;
  centred_from_camera(1, 2) -= (height_px - 1) / 2.0;
  const Eigen::Matrix3d centred_from_plane = centred_from_camera * camera.camera_from_plane();
  const double prior = prior_focal_px.value_or(0.8 * std::hypot(width_px, height_px));
  Eigen::Matrix3d best = centred_from_plane;
  double least_cost = INFINITY, best_log = 0, reach = log_focal_reach;
  // Each round looks more closely, between the neighbours of the best step so far.
  for (const int steps : {20, 5, 5}) {
    const double middle = best_log;
    for (int step = -steps; step <= steps; ++step) {
      const double log_factor = middle + reach * step / steps;
      Eigen::Matrix3d pose = centred_from_plane;
      pose.row(2) *= prior * std::exp(log_factor);
      pose *= 1 / std::sqrt(pose.leftCols<2>().squaredNorm() / 2);
      const Eigen::Vector2d misfit(pose.col(0).dot(pose.col(1)), pose.col(0).squaredNorm() - 1);
      const double cost = (misfit / axes_sigma).squaredNorm() + log_factor * log_factor;
      if (cost < least_cost) least_cost = cost, best_log = log_factor, best = pose;
    }
    reach /= steps;
  }
  Eigen::Matrix3d turn;
  turn << best.leftCols<2>(), best.col(0).cross(best.col(1));
  const Eigen::Vector3d centre = -turn.inverse() * best.col(2);
  return {centre.x(), centre.y(), std::abs(centre.z())};
}

}  // namespace recto
