#include "host/geometry/plane.hpp"

#include <Eigen/Geometry>
#include <cmath>
#include <numbers>

#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

Eigen::Vector3d top_direction(const Eigen::Vector3d& normal, const Eigen::Vector3d& up) {
  const bool is_level = std::abs(normal.dot(up)) > std::cos(5 * std::numbers::pi / 180);
  Eigen::Vector3d top = up;
  if (is_level) top = std::abs(up.y()) < 0.9 ? Eigen::Vector3d(0, 1, 0) : Eigen::Vector3d(0, 0, -1);
  return (top - normal * normal.dot(top)).normalized();
}

}  // namespace

Pose Plane::world_from_plane() const {
  Pose pose;
  pose << right, top, normal, origin;
  return pose;
}

Plane fit_plane(std::span<const Eigen::Vector3d> points, const Eigen::Vector3d& up) {
  const Eigen::Vector3d middle = centroid(points);
  Eigen::MatrixXd offsets(points.size(), 3);
  for (int i = 0; i < offsets.rows(); ++i) offsets.row(i) = points[i] - middle;
  Eigen::Vector3d normal = null_vector(offsets);
  // No plane that is square to the axes or their diagonals is near a tie with this direction.
  if (normal.dot(Eigen::Vector3d(-0.13, -0.37, 1)) < 0) normal = -normal;
  const Eigen::Vector3d top = top_direction(normal, up);
  return {middle, top.cross(normal), top, normal};
}

}  // namespace recto
