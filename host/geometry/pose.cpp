#include "host/geometry/pose.hpp"

#include <Eigen/Geometry>

#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

// Its greatest eigenvector is the quaternion of the rotation R that maximises trace(R * sums).
SymmetricEigen quaternion_form(const Eigen::Matrix3d& sums) {
  const Eigen::Vector3d twist(sums(1, 2) - sums(2, 1), sums(2, 0) - sums(0, 2),
                              sums(0, 1) - sums(1, 0));
  Eigen::Matrix4d form;
  form << sums.trace(), twist.transpose(), twist,
      sums + sums.transpose() - sums.trace() * Eigen::Matrix3d::Identity();
  return symmetric_eigen(form);
}

Eigen::Matrix3d best_rotation(const SymmetricEigen& form) {
  const double* q = form.vectors.col(3).data();
  return Eigen::Quaterniond(q[0], q[1], q[2], q[3]).toRotationMatrix();
}

}  // namespace

Eigen::Matrix3d cross_matrix(const Eigen::Vector3d& a) {
  Eigen::Matrix3d matrix;
  matrix << 0, -a.z(), a.y(), a.z(), 0, -a.x(), -a.y(), a.x(), 0;
  return matrix;
}

Pose make_pose(const Eigen::Matrix3d& rotation, const Eigen::Vector3d& shift) {
  Pose pose;
  pose.leftCols<3>() = rotation;
  pose.col(3) = shift;
  return pose;
}

Pose chained(const Pose& c_from_b, const Pose& b_from_a) {
  return make_pose(c_from_b.leftCols<3>() * b_from_a.leftCols<3>(),
                   transformed(c_from_b, b_from_a.col(3)));
}

Pose inverted(const Pose& pose) {
  const Eigen::Matrix3d back = pose.leftCols<3>().transpose();
  return make_pose(back, -(back * pose.col(3)));
}

Eigen::Matrix3d rotation_by(const Eigen::Vector3d& vector) {
  return Eigen::AngleAxisd(vector.norm(), vector.normalized()).toRotationMatrix();
}

Eigen::Vector4d quaternion_of(const Pose& pose) {
  const Eigen::Quaterniond turn(Eigen::Matrix3d(pose.leftCols<3>()));
  return {turn.w(), turn.x(), turn.y(), turn.z()};
}

Eigen::Matrix3d nearest_rotation(const Eigen::Matrix3d& matrix) {
  return best_rotation(quaternion_form(matrix.transpose()));
}

Eigen::Matrix3d axes_from(const Eigen::Vector3d& x, const Eigen::Vector3d& z) {
  const Eigen::Vector3d first = x.normalized(), across = z.normalized().cross(first);
  const Eigen::Vector3d second = across.norm() > 1e-6 ? across.normalized() : x.unitOrthogonal();
  Eigen::Matrix3d axes;
  axes << first, second, first.cross(second);
  return axes;
}

std::optional<Pose> fit_pose(std::span<const Eigen::Vector3d> from,
                             std::span<const Eigen::Vector3d> to) {
  if (from.size() < 3) return std::nullopt;
  const Eigen::Vector3d from_centre = centroid(from), to_centre = centroid(to);
  Eigen::Matrix3d sums = Eigen::Matrix3d::Zero();
  for (std::size_t i = 0; i < from.size(); ++i) {
    sums += (from[i] - from_centre) * (to[i] - to_centre).transpose();
  }
  const SymmetricEigen form = quaternion_form(sums);
  // The gap is twice the squared spread across the points' longest axis.
  constexpr double least_width = 0.02;
  if (!(form.values[3] - form.values[2] > 2 * least_width * least_width * form.values[3])) {
    return std::nullopt;
  }
  const Eigen::Matrix3d rotation = best_rotation(form);
  return make_pose(rotation, to_centre - rotation * from_centre);
}

}  // namespace recto
