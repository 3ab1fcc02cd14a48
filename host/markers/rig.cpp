#include "host/markers/rig.hpp"

#include <algorithm>

#include "kernels/shared/triangulation_views.hpp"

namespace recto {
namespace {

Vec3<double> normal_of_row(const Camera& camera, int row) {
  const auto& matrix = camera.camera_from_world;
  return {matrix(row, 0), matrix(row, 1), matrix(row, 2)};
}

double length(const Vec3<double>& vector) { return std::sqrt(dot(vector, vector)); }

// Each row of a camera's matrix is a plane through its centre.
std::array<double, 3> nearest_to_all_rows(std::span<const Camera> cameras) {
  NormalEquations<double> sums;
  for (const Camera& camera : cameras) {
    for (int row = 0; row < 3; ++row) {
      const Vec3<double> normal = normal_of_row(camera, row);
      if (length(normal) == 0) continue;
      sums.add({normal, -camera.camera_from_world(row, 3)}, 1 / dot(normal, normal));
    }
  }
  const Vec3<double> point = sums.solve();
  if (!std::isfinite(length(point))) return {};
  return {point.x, point.y, point.z};
}

RigCamera place_in_rig(const Camera& camera, const std::array<double, 3>& origin, double width) {
  RigCamera placed{camera.lens, camera.lens.distorts(), 1 / camera.lens.fx, 1 / camera.lens.fy};
  Eigen::Map<Eigen::Matrix<double, 3, 4, Eigen::RowMajor>> matrix(placed.camera_from_rig);
  matrix = camera.camera_from_world;
  matrix.col(3) += matrix.leftCols<3>() * Eigen::Vector3d(origin.data());
  const double per_depth = length(normal_of_row(camera, 2));
  placed.equation_scale = std::abs(camera.lens.fx / (per_depth > 0 ? per_depth : matrix(2, 3)));
  // Two cameras in one place would otherwise "meet" in their common centre.
  placed.least_depth = 1e-6 * std::max(width, 1e-3) * per_depth;
  return placed;
}

}  // namespace

double rig_width(std::span<const Camera> cameras) {
  std::vector<Eigen::Vector3d> centres;
  double width = 0;
  for (const Camera& camera : cameras) {
    const Eigen::Vector3d centre = centre_of(camera);
    if (!centre.allFinite()) continue;
    for (const Eigen::Vector3d& other : centres) width = std::max(width, (centre - other).norm());
    centres.push_back(centre);
  }
  return width;
}

Rig make_rig(std::span<const Camera> cameras) {
  Rig rig{.origin = nearest_to_all_rows(cameras)};
  const double width = rig_width(cameras);
  for (const Camera& camera : cameras) {
    rig.cameras.push_back(place_in_rig(camera, rig.origin, width));
  }
  return rig;
}

void face_the_points(Rig& rig, std::span<const Camera> cameras, const Sightings& sample) {
  if (std::ranges::all_of(cameras, &Camera::has_lens)) return;
  std::vector<int> votes(cameras.size());
  for (std::size_t point = 0; point < sample.point_count(); ++point) {
    if (sample.of(point).size() < 2) continue;
    NormalEquations<double> sums;
    for (const Sighting& view : sample.of(point)) {
      const RigCamera& camera = rig.cameras[view.camera];
      const Undistorted<double> ray = from_pixel(camera.lens, view.x_px, view.y_px);
      ray_planes(camera, ray.u, ray.v).add_to(sums, camera.equation_scale * camera.equation_scale);
    }
    const Vec3<double> position = sums.solve();
    for (const Sighting& view : sample.of(point)) {
      const double depth = in_camera(rig.cameras[view.camera], position).z;
      votes[view.camera] += int(depth > 0) - int(depth < 0);
    }
  }
  for (std::size_t index = 0; index < cameras.size(); ++index) {
    if (cameras[index].has_lens || votes[index] >= 0) continue;
    for (double& element : rig.cameras[index].camera_from_rig) element = -element;
  }
}

}  // namespace recto
