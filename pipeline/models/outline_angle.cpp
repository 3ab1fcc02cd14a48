#include "pipeline/models/orientation.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "host/geometry/least_squares.hpp"
#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

constexpr double contradicting_px = 3;     // Times the usual noise.
constexpr double contradicting_ratio = 3;  // Times the residual at the best angle.
constexpr int angle_steps = 360;

Camera turned_about(Camera camera, const Axis& axis, double angle_rad) {
  const Eigen::Matrix3d back = rotation_by(-angle_rad * axis.direction);
  const Eigen::Matrix3d rotation = camera.camera_from_world.leftCols<3>();
  camera.camera_from_world.col(3) += rotation * (axis.origin - back * axis.origin);
  camera.camera_from_world.leftCols<3>() = rotation * back;
  return camera;
}

// The upper median, so that one wrong mark neither turns the camera nor hides a turn.
double typical_residual_px(const Camera& camera, std::span<const SpaceMatch> marks) {
  std::vector<double> negated;
  for (const SpaceMatch& mark : marks) {
    const std::optional<Eigen::Vector2d> px = pixel_of(camera, mark.in_world);
    negated.push_back(px ? -(*px - mark.in_photo).norm() : -INFINITY);
  }
  return -lower_median(negated);
}

}  // namespace

void settle_outline_angle(Orientation& outlined, const Axis& axis,
                          std::optional<double> given_degrees) {
  if (!outlined.fit.camera || outlined.checks.empty()) return;
  const Camera start = *outlined.fit.camera;
  double best_rad = 0, best_px = typical_residual_px(start, outlined.checks);
  const double given_px = best_px;
  for (const double step_rad :
       {2 * std::numbers::pi / angle_steps, 4 * std::numbers::pi / (angle_steps * angle_steps)}) {
    const double middle_rad = best_rad;
    for (int step = -angle_steps / 2; step < angle_steps / 2; ++step) {
      const double angle_rad = middle_rad + step * step_rad;
      const double residual_px =
          typical_residual_px(turned_about(start, axis, angle_rad), outlined.checks);
      if (residual_px < best_px) std::tie(best_rad, best_px) = std::pair(angle_rad, residual_px);
    }
  }
  const double usual_px = usual_noise_px(start.width_px, start.height_px);
  if (given_degrees &&
      given_px < std::max(contradicting_px * usual_px, contradicting_ratio * best_px))
    return;
  outlined.fit.camera = turned_about(start, axis, best_rad);
  if (!given_degrees) return;
  outlined.warnings.push_back(fmt::format(
      "its marks put the camera at angle = {:.1f}, and not at {:g}, where they miss by {:.1f} px. "
      "Their angle is used; correct the key, or remove it.",
      std::fmod(*given_degrees + best_rad * 180 / std::numbers::pi + 720, 360), *given_degrees,
      given_px));
}

}  // namespace recto
