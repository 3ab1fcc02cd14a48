#include "host/geometry/first_pose.hpp"

#include <Eigen/Geometry>
#include <array>
#include <cmath>
#include <complex>

#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

using Quartic = Eigen::Array<double, 5, 1>;  // From the constant term up.

Quartic product(const Quartic& a, const Quartic& b) {
  Quartic sum = Quartic::Zero();
  for (int i = 0; i < 5; ++i) {
    for (int j = 0; i + j < 5; ++j) sum[i + j] += a[i] * b[j];
  }
  return sum;
}

// By the Durand-Kerner iteration.
std::array<std::complex<double>, 4> roots_of(const Quartic& quartic) {
  std::array<std::complex<double>, 4> roots{{{1.3, 0.2}, {0.9, 0.4}, {0.6, -0.1}, {1.1, -0.5}}};
  for (int round = 0; round < 60; ++round) {
    for (int i = 0; i < 4; ++i) {
      std::complex<double> value = quartic[4], spread = quartic[4];
      for (int k = 3; k >= 0; --k) {
        value = value * roots[i] + quartic[k];
        if (k != i) spread *= roots[i] - roots[k];
      }
      roots[i] -= value * std::conj(spread) / std::norm(spread);
    }
  }
  return roots;
}

Eigen::Matrix3d frame_of(const Eigen::Vector3d& first, const Eigen::Vector3d& second, double hand) {
  const Eigen::Vector3d x = first.normalized(), z = first.cross(second).normalized();
  Eigen::Matrix3d frame;
  frame << x, z.cross(x), hand * z;
  return frame;
}

Camera camera_through(const Lens<double>& lens, const Eigen::Matrix3d& rotation,
                      const Eigen::Vector3d& point, const Eigen::Vector3d& seen) {
  return {.lens = lens, .camera_from_world = make_pose(rotation, seen - rotation * point)};
}

}  // namespace

bool is_mirrored(const Camera& camera) {
  return Eigen::Matrix3d(camera.camera_from_world.leftCols<3>()).determinant() < 0;
}

Eigen::MatrixXd centred_points(std::span<const SpaceMatch> matches) {
  Eigen::MatrixXd points(matches.size(), 3);
  for (int i = 0; i < points.rows(); ++i) points.row(i) = matches[i].in_world - matches[0].in_world;
  const Eigen::RowVector3d mean = points.colwise().mean();
  return points.rowwise() - mean;
}

Camera linear_camera(std::span<const SpaceMatch> matches) {
  const Eigen::Index count = std::ssize(matches);
  const Eigen::MatrixXd points = centred_points(matches);
  Eigen::MatrixXd marks(count, 2);
  for (int i = 0; i < count; ++i) marks.row(i) = matches[i].in_photo;
  const Eigen::RowVector2d middle_px = marks.colwise().mean();
  marks.rowwise() -= middle_px;
  const double size = points.norm() / std::sqrt(count) + 1e-100;
  const double size_px = marks.norm() / std::sqrt(count) + 1e-100;

  Eigen::MatrixXd equations = Eigen::MatrixXd::Zero(2 * count, 12);
  for (int i = 0; i < count; ++i) {
    const Eigen::RowVector4d from(points(i, 0) / size, points(i, 1) / size, points(i, 2) / size, 1);
    for (int axis = 0; axis < 2; ++axis) {
      equations.block<1, 4>(2 * i + axis, 4 * axis) = from;
      equations.block<1, 4>(2 * i + axis, 8) = -marks(i, axis) / size_px * from;
    }
  }
  Eigen::Matrix<double, 3, 4> matrix =
      Eigen::Matrix<double, 4, 3>::Map(null_vector(equations).data()).transpose();
  matrix.leftCols<3>() /= size;
  matrix.topRows<2>() =
      (size_px * matrix.topRows<2>() + middle_px.transpose() * matrix.row(2)).eval();
  // The centroid is in front of the camera.
  matrix /= std::copysign(matrix.row(2).head<3>().norm(), matrix(2, 3));

  // The rows are (fx, skew, cx), (0, fy, cy) and (0, 0, 1) times the camera's axes.
  const Eigen::Vector3d first = matrix.row(0).head<3>(), second = matrix.row(1).head<3>();
  const Eigen::Vector3d z = matrix.row(2).head<3>(), y = (second - second.dot(z) * z).normalized();
  const Eigen::Vector3d x = (first - first.dot(z) * z - first.dot(y) * y).normalized();
  const Lens<double> lens{first.dot(x), second.dot(y), first.dot(z), second.dot(z), first.dot(y)};
  Eigen::Matrix3d axes;
  axes << x, y, z;
  const double depth = matrix(2, 3);
  return camera_through(lens, axes.transpose(), matches[0].in_world - points.row(0).transpose(),
                        depth * ray_of(lens, {matrix(0, 3) / depth, matrix(1, 3) / depth}));
}

std::vector<Camera> three_point_cameras(std::span<const SpaceMatch> matches,
                                        const Lens<double>& lens, bool mirrored) {
  std::array<Eigen::Vector3d, 3> rays;
  for (int i = 0; i < 3; ++i) rays[i] = ray_of(lens, matches[i].in_photo).normalized();
  const Eigen::Vector3d to_1 = matches[1].in_world - matches[0].in_world;
  const Eigen::Vector3d to_2 = matches[2].in_world - matches[0].in_world;
  const double cos_01 = rays[0].dot(rays[1]), cos_02 = rays[0].dot(rays[2]);
  const double side_01 = to_1.squaredNorm() / to_2.squaredNorm();
  const double side_12 = (to_2 - to_1).squaredNorm() / to_2.squaredNorm();

  // The points' distances are as 1 : u : v. The law of cosines makes u = above(v) / below(v).
  const Quartic side_02{1, -2 * cos_02, 1, 0, 0};
  const Quartic above = (side_12 - side_01) * side_02 + Quartic{1, 0, -1, 0, 0};
  const Quartic below{2 * cos_01, -2 * rays[1].dot(rays[2]), 0, 0, 0};
  const Quartic quartic =
      product(above, above - 2 * cos_01 * below) +
      product(product(below, below), Quartic{1, 0, 0, 0, 0} - side_01 * side_02);

  const Eigen::Matrix3d world_frame = frame_of(to_1, to_2, mirrored ? -1 : 1);
  std::vector<Camera> cameras;
  for (const std::complex<double>& root : roots_of(quartic)) {
    // Noise can push two near roots off the real line, so their real part counts too.
    const double v = root.real(), squared_02 = (rays[0] - v * rays[2]).squaredNorm();
    const double half = std::sqrt(std::max(0.0, cos_01 * cos_01 - 1 + side_01 * squared_02));
    for (const double u : {cos_01 - half, cos_01 + half}) {
      if (!(u > 0 && v > 0)) continue;
      cameras.push_back(camera_through(
          lens, frame_of(u * rays[1] - rays[0], v * rays[2] - rays[0], 1) * world_frame.transpose(),
          matches[0].in_world + (to_1 + to_2) / 3,
          to_2.norm() / std::sqrt(squared_02) * (rays[0] + u * rays[1] + v * rays[2]) / 3));
    }
  }
  return cameras;
}

}  // namespace recto
