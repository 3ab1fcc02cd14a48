#include "host/surface/shadows.hpp"

#include <Eigen/Geometry>

#include "host/base/stop.hpp"

namespace recto {

PixelRuns shadows_on(const ViewGrid& grid, const Obstacles& obstacles) {
  Eigen::Matrix3d grid_from_world;  // To a column, a row and a height above the plane.
  grid_from_world << grid.x_step.transpose() / grid.x_step.squaredNorm(),
      grid.y_step.transpose() / grid.y_step.squaredNorm(),
      grid.x_step.cross(grid.y_step).normalized().transpose();
  if (grid_from_world.row(2).dot(obstacles.eye - grid.origin) < 0) grid_from_world.row(2) *= -1;
  const Eigen::Vector3d eye = grid_from_world * (obstacles.eye - grid.origin);
  const double highest = 0.999 * eye.z();  // A corner as high as the eye has no shadow.
  const auto shadow_of = [&](const Eigen::Vector3d& corner) -> Eigen::Vector2d {
    return (corner * eye.z() - eye * corner.z()).head<2>() / (eye.z() - corner.z());
  };

  PixelRuns sharp(grid.width, grid.height);
  Polyline corners, above;
  for (const auto& [surface, mesh] : obstacles.meshes) {
    const double lowest = obstacles.tolerance + slack_of(obstacles.slack, surface);
    for (std::size_t face = 0; face < mesh->faces.size(); ++face) {
      throw_if_stopped();
      corners.resize(3);
      for (int i = 0; i < 3; ++i)
        corners[i] = grid_from_world * (mesh->corner(face, i) - grid.origin);
      clip_polygon(
          corners, [&](const auto& corner) { return corner.z() - lowest; }, above);
      clip_polygon(
          above, [&](const auto& corner) { return highest - corner.z(); }, corners);
      for (std::size_t i = 2; i < corners.size(); ++i) {
        for_each_span({shadow_of(corners[0]), shadow_of(corners[i - 1]), shadow_of(corners[i])},
                      {0, 0, grid.width, grid.height},
                      [&](int row, int first, int last) { sharp.add(row, first, last); });
      }
    }
  }
  PixelRuns widened(grid.width, grid.height);
  widened.add(sharp, obstacles.blur_px);
  return widened;
}

ViewGrid coarse_grid(const Plane& plane, std::span<const Eigen::Vector2d> outline) {
  constexpr int longer_side_px = 64;
  Eigen::AlignedBox2d box(outline.empty() ? Eigen::Vector2d(0, 0) : outline[0]);
  for (const Eigen::Vector2d& corner : outline) box.extend(corner);
  const double step = std::max(box.sizes().maxCoeff(), 1e-9) / longer_side_px;
  const Eigen::Array2i size = (box.sizes().array() / step).round().max(1).cast<int>();
  return {plane.to_world(box.min() + Eigen::Vector2d(step, step) / 2), step * plane.right,
          step * plane.top, size.x(), size.y()};
}

}  // namespace recto
