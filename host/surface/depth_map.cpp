#include "host/surface/depth_map.hpp"

#include <Eigen/LU>
#include <cstring>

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

// The same for a triangle of a few pixels, whose spans would cost more than its pixels. All of its
// box is tested, four pixels at a time. False if it is too large, or too near to the map's edge.
bool draw_small_nearness(const std::array<Eigen::Vector4d, 3>& corners, float nearest,
                         const MutableImageView& map) {
  using Four = float __attribute__((vector_size(4 * sizeof(float))));
  constexpr double longest_side_px = 24;
  constexpr float overlap = 1e-4F;  // Of its size, so that rounding leaves no gap to the next.
  if (!(std::min({corners[0].w(), corners[1].w(), corners[2].w()}) > 0)) return false;
  const Eigen::Array4d a = corners[0] * (1 / corners[0].w()), b = corners[1] * (1 / corners[1].w());
  const Eigen::Array4d c = corners[2] * (1 / corners[2].w());
  const Eigen::Array2d low = a.min(b).min(c).head<2>(), high = a.max(b).max(c).head<2>();
  if (high.x() < 0 || high.y() < 0 || low.x() > map.width || low.y() > map.height) return true;
  if (!((high - low).maxCoeff() <= longest_side_px && low.minCoeff() > 0 &&
        high.x() + 4 < map.width && high.y() + 2 < map.height)) {
    return false;
  }
  const Eigen::Array4d to_b = b - a, to_c = c - a;
  const double area = to_b.x() * to_c.y() - to_b.y() * to_c.x(), per_area = 1 / area;
  if (!(std::abs(area) > 1e-9)) return true;

  // The shares of corners b and c in a pixel are linear in its offset from corner a.
  const auto b_by_x = float(to_c.y() * per_area), b_by_y = float(-to_c.x() * per_area);
  const auto c_by_x = float(-to_b.y() * per_area), c_by_y = float(to_b.x() * per_area);
  const auto at_a = float(a.z()), rise_to_b = float(to_b.z()), rise_to_c = float(to_c.z());
  const auto draw_four = [&](int column, int row) {
    const Four x = float(column - a.x()) + Four{0, 1, 2, 3};
    const auto y = float(row - a.y());
    const Four of_b = x * b_by_x + y * b_by_y, of_c = x * c_by_x + y * c_by_y;
    const Four here = at_a + of_b * rise_to_b + of_c * rise_to_c;
    std::uint8_t* pixels = map.row(row) + column * sizeof(float);
    Four drawn;
    std::memcpy(&drawn, pixels, sizeof drawn);
    const auto is_inside = (of_b >= -overlap) & (of_c >= -overlap) & (of_b + of_c <= 1 + overlap);
    drawn = (is_inside & (here <= nearest) & (here > drawn)) != 0 ? here : drawn;
    std::memcpy(pixels, &drawn, sizeof drawn);
  };
  const int left = first_whole_from(low.x(), 0, map.width), right = int(high.x()),
            bottom = int(high.y());
  for (int row = first_whole_from(low.y(), 0, map.height); row <= bottom; row += 2) {
    for (int column = left; column <= right; column += 4) {
      draw_four(column, row);
      draw_four(column, row + 1);
    }
  }
  return true;
}

// Gives the corners the nearness that their rays have in a parallel plane, `slack` further away.
[[gnu::noinline]] void push_back_face(const DepthFrame& frame, const Mesh& mesh, std::size_t face,
                                      double slack, std::span<Eigen::Vector4d> corners) {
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

// Draws the part that lies in front of the camera.
[[gnu::noinline]] void draw_clipped(const std::array<Eigen::Vector4d, 3>& corners, double nearest,
                                    MutableImageView map) {
  const double least_w = 1e-6 * std::max({corners[0].w(), corners[1].w(), corners[2].w()});
  if (!(least_w > 0)) return;
  const auto draw = [&](const auto& a, const auto& b, const auto& c) {
    draw_nearness({a.hnormalized(), b.hnormalized(), c.hnormalized()}, nearest, map);
  };
  if (std::min({corners[0].w(), corners[1].w(), corners[2].w()}) >= least_w)
    return draw(corners[0], corners[1], corners[2]);
  std::vector<Eigen::Vector4d> kept;
  clip_polygon(
      std::vector(corners.begin(), corners.end()),
      [&](const auto& corner) { return corner.w() - least_w; }, kept);
  for (std::size_t i = 2; i < kept.size(); ++i) draw(kept[0], kept[i - 1], kept[i]);
}

[[gnu::flatten]] void draw_mesh_nearness(const DepthFrame& frame, const Mesh& mesh, double slack,
                                         MutableImageView map) {
  const Eigen::Matrix4d& matrix = frame.map_from_local;
  const auto in_map = [&](const Eigen::Vector3d& point) -> Eigen::Vector4d {
    return matrix.col(0) * (point.x() - frame.origin.x()) +
           matrix.col(1) * (point.y() - frame.origin.y()) +
           matrix.col(2) * (point.z() - frame.origin.z()) + matrix.col(3);
  };
  for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
    if (face % faces_between_polls == 0) throw_if_stopped();
    std::array corners{in_map(mesh.corner(face, 0)), in_map(mesh.corner(face, 1)),
                       in_map(mesh.corner(face, 2))};
    if (slack > 0) push_back_face(frame, mesh, face, slack, corners);
    if (!draw_small_nearness(corners, float(frame.nearest), map))
      draw_clipped(corners, frame.nearest, map);
  }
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
  for (const auto& [surface, mesh] : meshes)
    draw_mesh_nearness(frame, *mesh, slack_of(slack, surface), map);
}

}  // namespace recto
