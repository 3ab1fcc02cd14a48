#include "host/geometry/attitude.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <cmath>
#include <numbers>
#include <optional>

#include "host/geometry/plane_viewpoint.hpp"

namespace recto {
namespace {

constexpr double steepest_sine = 0.8;  // 53 degrees above or below the horizon.

std::optional<double> roll_degrees(const Attitude& attitude, const Eigen::Vector3d& up) {
  const Eigen::Vector3d in_photo = attitude.world_from_photo.inverse() * up;
  if (!(std::abs(attitude.world_from_photo.col(2).dot(up)) < steepest_sine)) return std::nullopt;
  return std::atan2(std::abs(in_photo.x()), -in_photo.y()) * 180 / std::numbers::pi;
}

Attitude from_rays(const Eigen::Matrix3d& ray_from_ideal, const Lens<double>& lens,
                   const PhotoFrame& frame) {
  const Eigen::Vector2d corner = frame.stored_from_upright({0, 0});
  Eigen::Matrix3d steps = Eigen::Matrix3d::Identity();
  steps.topRows<2>() << frame.stored_from_upright({1, 0}) - corner,
      frame.stored_from_upright({0, 1}) - corner,
      Eigen::Vector2d(frame.width_px - 1, frame.height_px - 1) / 2;
  const Eigen::Matrix3d rays = ray_from_ideal * camera_matrix(lens).inverse() * steps;
  return {rays.colwise().normalized()};
}

}  // namespace

Roll Attitude::roll(const Eigen::Vector3d& up) const {
  const std::optional<double> degrees = roll_degrees(*this, up);
  if (!degrees) return Roll::unknown;
  if (*degrees < 60) return Roll::upright;
  return *degrees > 120 ? Roll::upside_down : Roll::on_side;
}

bool Attitude::is_level_for(const Eigen::Vector3d& up) const {
  return roll_degrees(*this, up).value_or(180) < 15;
}

Attitude attitude_of(const Camera& camera, const PhotoFrame& frame) {
  return from_rays(Eigen::Matrix3d(camera.camera_from_world.leftCols<3>()).inverse(), camera.lens,
                   frame);
}

Attitude attitude_of(const Camera& camera, const Plane& plane, const PhotoFrame& frame) {
  const Eigen::Vector3d eye = viewpoint_over_plane(camera, frame.width_px, frame.height_px);
  const double height = camera.shows_front() != frame.is_mirrored() ? eye.z() : -eye.z();
  Eigen::Matrix3d ray_from_plane;
  ray_from_plane << plane.right, plane.top,
      -(eye.x() * plane.right + eye.y() * plane.top + height * plane.normal);
  return from_rays(ray_from_plane * camera.camera_from_plane().inverse(), camera.lens, frame);
}

}  // namespace recto
