#include "host/surface/ray_hits.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>

#include "host/base/stop.hpp"

namespace recto {
namespace {

struct MarkRay {
  Eigen::Vector3d in_camera;  // With z = 1.
  Eigen::Vector3d direction;  // In the world, of length 1.
  std::size_t mark = 0;
};

// The distance along a ray from the origin (Möller and Trumbore), or nothing if it misses.
std::optional<double> distance_to_face(const Eigen::Vector3d& direction,
                                       const std::array<Eigen::Vector3d, 3>& corners) {
  const Eigen::Vector3d a = corners[1] - corners[0], b = corners[2] - corners[0];
  const Eigen::Vector3d p = direction.cross(b), q = a.cross(corners[0]);
  const double per_volume = 1 / a.dot(p);
  const double u = -corners[0].dot(p) * per_volume, v = direction.dot(q) * per_volume;
  const double distance = b.dot(q) * per_volume;
  if (u >= -1e-9 && v >= -1e-9 && u + v <= 1 + 1e-9 && distance > 0) return distance;
  return std::nullopt;
}

}  // namespace

std::vector<MarkHit> cast_marks(const Camera& camera, std::span<const SpaceMatch> marks,
                                const Mesh& mesh) {
  const Eigen::Matrix3d turn = camera.camera_from_world.leftCols<3>();
  const Eigen::Vector3d eye = centre_of(camera);
  std::vector<MarkHit> found(marks.size());
  std::vector<MarkRay> rays;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const auto ray = from_pixel(camera.lens, marks[i].in_photo.x(), marks[i].in_photo.y());
    if (!ray.converged) continue;
    const Eigen::Vector3d in_camera(ray.u, ray.v, 1);
    rays.push_back({in_camera, (turn.inverse() * in_camera).normalized(), i});
  }
  // A face need only be tried against the rays between its left and right ends in the photo.
  const auto across = [](const MarkRay& ray) { return ray.in_camera.x(); };
  std::ranges::sort(rays, {}, across);
  for (std::size_t face = 0; face < mesh.faces.size() && !rays.empty(); ++face) {
    throw_if_stopped();
    std::array<Eigen::Vector3d, 3> corners;
    Eigen::Array3d x, depth;
    for (int i = 0; i < 3; ++i) {
      corners[i] = mesh.corner(face, i) - eye;
      depth[i] = turn.row(2).dot(corners[i]);
      x[i] = turn.row(0).dot(corners[i]) / depth[i];
    }
    if ((depth <= 0).all()) continue;
    if ((depth <= 0).any()) x = {-INFINITY, 0, INFINITY};
    for (auto ray = std::ranges::lower_bound(rays, x.minCoeff() - 1e-9, {}, across);
         ray != rays.end() && across(*ray) <= x.maxCoeff() + 1e-9; ++ray) {
      const std::optional<double> distance = distance_to_face(ray->direction, corners);
      if (!distance) continue;
      const Eigen::Vector3d point = marks[ray->mark].in_world - eye;
      const double error = (*distance * ray->direction - point).norm();
      if (error < found[ray->mark].error) found[ray->mark] = {error, *distance < point.norm()};
    }
  }
  return found;
}

MeshOffset offset_from_face(const std::array<Eigen::Vector3d, 3>& corners,
                            const Eigen::Vector3d& point) {
  const Eigen::Vector3d normal =
      (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
  const double height = normal.dot(point - corners[0]);
  double to_edge = INFINITY;
  bool is_over = true;
  for (int i = 0; i < 3; ++i) {
    const Eigen::Vector3d from = point - corners[i], edge = corners[(i + 1) % 3] - corners[i];
    is_over &= edge.cross(from).dot(normal) > 0;
    to_edge = std::min(
        to_edge, (from - std::clamp(from.dot(edge) / edge.squaredNorm(), 0.0, 1.0) * edge).norm());
  }
  // Before a ridge, the nearest place is on an edge although the point is over the mesh.
  constexpr double most_slant = 1.05;
  if (is_over) return {std::abs(height), height * normal};
  return {to_edge, (to_edge < most_slant * std::abs(height) ? height : 0) * normal};
}

std::vector<MeshOffset> offsets_from(const Mesh& mesh, std::span<const Eigen::Vector3d> points) {
  std::vector<MeshOffset> found(points.size());
  for (std::size_t face = 0; face < mesh.faces.size() && !points.empty(); ++face) {
    throw_if_stopped();
    const Eigen::Vector3d& first = mesh.corner(face, 0);
    const double reach = std::sqrt(std::max((mesh.corner(face, 1) - first).squaredNorm(),
                                            (mesh.corner(face, 2) - first).squaredNorm()));
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double bound = found[i].distance + reach;
      if ((points[i] - first).squaredNorm() > bound * bound) continue;
      const MeshOffset offset =
          offset_from_face({first, mesh.corner(face, 1), mesh.corner(face, 2)}, points[i]);
      if (offset.distance < found[i].distance) found[i] = offset;
    }
  }
  return found;
}

}  // namespace recto
