// What two cameras that show the same points can tell of each other.
#pragma once

#include <Eigen/Core>
#include <array>
#include <span>

#include "host/geometry/pose.hpp"

namespace recto {

// One point in both, as homogeneous coordinates of about unit spread.
struct RayPair {
  Eigen::Vector3d first, second;
};

// The matrix for which second' * matrix * first is least, of eight or more pairs. Its rank is free.
[[nodiscard]] Eigen::Matrix3d eight_point(std::span<const RayPair> pairs);

// Sampson's: to first order, the square of how far both must move for their rays to meet.
[[nodiscard]] inline double epipolar_square(const Eigen::Matrix3d& matrix, const RayPair& pair) {
  const Eigen::Vector3d line = matrix * pair.first, back = matrix.transpose() * pair.second;
  const double off = line.dot(pair.second);
  return off * off / (line.head<2>().squaredNorm() + back.head<2>().squaredNorm());
}

// The matrix that most pairs agree with to within `tolerance`. Not finite if there are too few.
[[nodiscard]] Eigen::Matrix3d epipolar_consensus(std::span<const RayPair> pairs, double tolerance);

// The same for a homography from the first to the second, signed to keep them in front.
[[nodiscard]] Eigen::Matrix3d homography_consensus(std::span<const RayPair> pairs,
                                                   double tolerance);
[[nodiscard]] double transfer_square(const Eigen::Matrix3d& homography, const RayPair& pair);

[[nodiscard]] Eigen::Matrix3d essential_of(const Pose& first_from_world,
                                           const Pose& second_from_world);

// The four poses of a second camera, at a distance of 1, that each kind of matrix allows.
[[nodiscard]] std::array<Pose, 4> poses_of_essential(const Eigen::Matrix3d& essential);
[[nodiscard]] std::array<Pose, 4> poses_of_homography(const Eigen::Matrix3d& homography);

}  // namespace recto
