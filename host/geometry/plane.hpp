// Planes in the world, with coordinates of their own: u to the right and v up, seen from the front.
#pragma once

#include <Eigen/Core>
#include <span>

#include "host/geometry/pose.hpp"

namespace recto {

struct Plane {
  Eigen::Vector3d origin = Eigen::Vector3d::Zero();
  Eigen::Vector3d right = Eigen::Vector3d::UnitX();
  Eigen::Vector3d top = Eigen::Vector3d::UnitY();
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();  // Towards a viewer in front.

  // Of the point's orthogonal projection.
  Eigen::Vector2d to_plane(const Eigen::Vector3d& point) const {
    return {right.dot(point - origin), top.dot(point - origin)};
  }
  Eigen::Vector3d to_world(const Eigen::Vector2d& on_plane) const {
    return origin + (on_plane.x() * right + on_plane.y() * top);
  }
  [[nodiscard]] Pose world_from_plane() const;
  // Positive in front.
  double distance(const Eigen::Vector3d& point) const { return normal.dot(point - origin); }
};

// Orthogonal least squares through one or more points; the origin is their centroid.
//
// `top` points up the slope. A plane within five degrees of level has no slope to speak of: its top
// is +Y, or -Z in a world whose `up` is Y. The front is the side that a viewer who looks down, or
// along +Y or +X, would see.
[[nodiscard]] Plane fit_plane(std::span<const Eigen::Vector3d> points,
                              const Eigen::Vector3d& up = Eigen::Vector3d::UnitZ());

}  // namespace recto
