// A change of frame and of scale.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>

#include "host/geometry/pose.hpp"

namespace recto {

struct Similarity {
  double scale = 1;
  Pose motion = Pose::Identity();  // Follows the scaling.

  Eigen::Vector3d operator()(const Eigen::Vector3d& point) const {
    return transformed(motion, scale * point);
  }
  // The pose of the same camera in the new frame.
  [[nodiscard]] Pose of_camera(const Pose& camera_from_old) const;
  [[nodiscard]] Similarity inverse() const;
};

// Nothing unless there are three points that are not in line.
[[nodiscard]] std::optional<Similarity> fit_similarity(std::span<const Eigen::Vector3d> from,
                                                       std::span<const Eigen::Vector3d> to);

}  // namespace recto
