// Rigid motions, as [R | t].
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>

namespace recto {

using Pose = Eigen::Matrix<double, 3, 4>;

[[nodiscard]] inline Eigen::Vector3d transformed(const Pose& pose, const Eigen::Vector3d& point) {
  return pose.leftCols<3>() * point + pose.col(3);
}

// cross_matrix(a) * b is the cross product of a and b.
[[nodiscard]] Eigen::Matrix3d cross_matrix(const Eigen::Vector3d& a);

[[nodiscard]] Pose make_pose(const Eigen::Matrix3d& rotation, const Eigen::Vector3d& shift);
[[nodiscard]] Pose chained(const Pose& c_from_b, const Pose& b_from_a);
[[nodiscard]] Pose inverted(const Pose& pose);

// The rotation about `vector` by its length.
[[nodiscard]] Eigen::Matrix3d rotation_by(const Eigen::Vector3d& vector);

// w, x, y and z of its rotation, with either sign.
[[nodiscard]] Eigen::Vector4d quaternion_of(const Pose& pose);

[[nodiscard]] Eigen::Matrix3d nearest_rotation(const Eigen::Matrix3d& matrix);

// Its columns are x, y and z. `z` yields to `x` where the two are not at a right angle.
[[nodiscard]] Eigen::Matrix3d axes_from(const Eigen::Vector3d& x, const Eigen::Vector3d& z);

// The motion that takes points nearest to their counterparts, by Horn's quaternion. Nothing unless
// there are three that are not in line.
[[nodiscard]] std::optional<Pose> fit_pose(std::span<const Eigen::Vector3d> from,
                                           std::span<const Eigen::Vector3d> to);

}  // namespace recto
