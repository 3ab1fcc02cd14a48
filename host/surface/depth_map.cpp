#include "host/surface/depth_map.hpp"

#include <Eigen/LU>

#include "host/base/stop.hpp"

namespace recto {
namespace {

constexpr int longest_map_side_px = 1600;
constexpr double widest_tangent = 4;  // A flat map cannot hold all that a fisheye sees.

void draw_nearness(const std::array<Eigen::Vector3d, 3>& corners, double nearest,
                   MutableImageView map) {
  const FlatTriangle px{corners[0].head<2>(), corners[1].head<2>(), corners[2].head<2>()};
  if (!(std::abs(twice_area(px)) > 1e-9)) return;
  const Ramp<double> nearness(px, {corners[0].z(), corners[1].z(), corners[2].z()});
  for_each_span(px, {0, 0, map.width, map.height}, [&](int row, int first, int last) {
    auto* values = reinterpret_cast<float*>(map.row(row));
    for (int column = first; column < last; ++column) {
      const double here = nearness.at(column, row);
      if (here <= nearest) values[column] = std::max(values[column], float(here));
    }
  });
}

// Gives the corners the nearness that their rays have in a parallel plane, `slack` further away.
void push_back_face(const DepthFrame& frame, const Mesh& mesh, std::size_t face, double slack,
                    std::span<Eigen::Vector4d> corners) {
  const Eigen::Vector3d normal = mesh.area_normal(face).normalized();
  const Eigen::Matrix<double, 3, 4> projection = frame.map_from_local({0, 1, 3}, Eigen::all);
  if (projection.row(2).head<3>().isZero(0)) {
    const double cosine = std::abs(frame.map_from_local.row(2).head<3>().dot(normal));
    for (Eigen::Vector4d& corner : corners) corner.z() -= slack / std::max(cosine, 1e-3);
    return;
  }
  const Eigen::Vector3d eye =
      -Eigen::Matrix3d(projection.leftCols<3>()).inverse() * projection.col(3);
  const double distance = std::abs(normal.dot(mesh.corner(face, 0) - frame.origin - eye));
  for (Eigen::Vector4d& corner : corners) corner.z() *= distance / (distance + slack);
}

}  // namespace

Eigen::AlignedBox2d field_of_view(const Camera& camera) {
  constexpr int steps = 16;
  const double reach = std::min(std::sqrt(camera.lens.max_r2), widest_tangent);
  Eigen::AlignedBox2d field;
  for (int i = 0; i <= steps; ++i) {
    for (int j = 0; j <= steps; ++j) {
      const auto ray = from_pixel(camera.lens, double(camera.width_px) * i / steps - 0.5,
                                  double(camera.height_px) * j / steps - 0.5);
      Eigen::Vector2d point(ray.u, ray.v);
      if (!ray.converged || (camera.lens.fisheye && point.norm() > reach)) {
        point = reach * Eigen::Vector2d(i - steps / 2, j - steps / 2).normalized();
      }
      field.extend(point);
    }
  }
  const Eigen::Vector2d margin = 0.005 * field.sizes();
  return {field.min() - margin, field.max() + margin};
}

Eigen::AlignedBox2d projected_box(const Eigen::Matrix<double, 3, 4>& projection,
                                  const Eigen::AlignedBox3d& box) {
  Eigen::AlignedBox2d image;
  int in_front = 0;
  for (int i = 0; i < 8; ++i) {
    const Eigen::Vector3d corner =
        projection * box.corner(Eigen::AlignedBox3d::CornerType(i)).homogeneous();
    if (corner.z() <= 0) continue;
    image.extend(corner.hnormalized());
    ++in_front;
  }
  if (in_front % 8 == 0) return image;
  return {Eigen::Vector2d::Constant(-INFINITY), Eigen::Vector2d::Constant(INFINITY)};
}

Eigen::Matrix<double, 3, 4> from_origin(Eigen::Matrix<double, 3, 4> projection,
                                        const Eigen::Vector3d& origin) {
  projection.col(3) += projection.leftCols<3>() * origin;
  return projection;
}

DepthFrame depth_frame(const Camera& camera, const Eigen::Vector3d& origin,
                       const std::array<double, 2>& depth_range) {
  const Eigen::AlignedBox2d field = field_of_view(camera);
  const int side = std::min(std::max(camera.width_px, camera.height_px), longest_map_side_px);
  const double scale = side / field.sizes().maxCoeff();
  const Eigen::Matrix<double, 3, 4> rows = from_origin(camera.camera_from_world, origin);

  DepthFrame frame{.origin = origin,
                   .width = int(std::ceil(scale * field.sizes().x())) + 1,
                   .height = int(std::ceil(scale * field.sizes().y())) + 1};
  frame.map_from_local << scale * (rows.row(0) - field.min().x() * rows.row(2)),
      scale * (rows.row(1) - field.min().y() * rows.row(2)), 0, 0, 0, 1, rows.row(2);
  const Eigen::Vector3d right = rows.row(0).head<3>(), forward = rows.row(2).head<3>();
  if (forward.isZero(0)) {
    const Eigen::Vector3d direction = right.cross(rows.row(1).head<3>()).normalized();
    frame.map_from_local.row(2) << -direction.transpose(), 0;
    frame.nearest = direction.dot(origin) - depth_range[0];
    frame.farthest = direction.dot(origin) - depth_range[1];
    frame.pixel_per_w = 1 / (scale * right.norm());
  } else {
    frame.pixel_per_w = 1 / (scale * right.cross(forward.normalized()).norm());
  }
  return frame;
}

void draw_depth_map(const DepthFrame& frame, const SurfaceMeshes& meshes, MutableImageView map,
                    const SurfaceSlack& slack) {
  for (int row = 0; row < map.height; ++row) {
    std::fill_n(reinterpret_cast<float*>(map.row(row)), map.width, -1e30F);
  }
  std::vector<Eigen::Vector4d> corners(3), kept;
  for (const auto& [surface, mesh] : meshes) {
    const double own_slack = slack_of(slack, surface);
    for (std::size_t face = 0; face < mesh->faces.size(); ++face) {
      throw_if_stopped();
      for (int i = 0; i < 3; ++i) {
        const Eigen::Vector3d local = mesh->corner(face, i) - frame.origin;
        corners[i] = frame.map_from_local * local.homogeneous();
      }
      if (own_slack > 0) push_back_face(frame, *mesh, face, own_slack, corners);
      const double least_w = 1e-6 * std::max({corners[0].w(), corners[1].w(), corners[2].w()});
      if (!(least_w > 0)) continue;  // It lies behind the camera.
      clip_polygon(
          corners, [&](const auto& corner) { return corner.w() - least_w; }, kept);
      for (std::size_t i = 2; i < kept.size(); ++i) {
        draw_nearness({kept[0].hnormalized(), kept[i - 1].hnormalized(), kept[i].hnormalized()},
                      frame.nearest, map);
      }
    }
  }
}

}  // namespace recto
