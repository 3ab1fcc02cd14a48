#include "host/geometry/similarity.hpp"

#include <cmath>

#include "host/geometry/linear_algebra.hpp"

namespace recto {

Pose Similarity::of_camera(const Pose& camera_from_old) const {
  return chained(make_pose(camera_from_old.leftCols<3>(), scale * camera_from_old.col(3)),
                 inverted(motion));
}

Similarity Similarity::inverse() const {
  Similarity back{1 / scale, inverted(motion)};
  back.motion.col(3) /= scale;
  return back;
}

std::optional<Similarity> fit_similarity(std::span<const Eigen::Vector3d> from,
                                         std::span<const Eigen::Vector3d> to) {
  const std::optional<Pose> rigid = fit_pose(from, to);
  if (!rigid) return std::nullopt;
  const double scale = std::sqrt(scatter_of(to).trace() / scatter_of(from).trace());
  const Eigen::Matrix3d turn = rigid->leftCols<3>();
  return Similarity{scale, make_pose(turn, centroid(to) - scale * (turn * centroid(from)))};
}

}  // namespace recto
