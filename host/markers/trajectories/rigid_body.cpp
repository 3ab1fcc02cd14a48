#include "host/markers/trajectories/rigid_body.hpp"

#include <algorithm>
#include <cmath>

namespace recto {

std::optional<BodyPose> fit_body(std::span<const Eigen::Vector3d> markers,
                                 const BodyPoints& points) {
  std::vector<Eigen::Vector3d> on_body, in_world;
  on_body.reserve(markers.size()), in_world.reserve(markers.size());
  for (std::size_t marker = 0; marker < markers.size(); ++marker) {
    if (const auto& point = points[marker])
      on_body.push_back(markers[marker]), in_world.push_back(*point);
  }
  const std::optional<Pose> fitted = fit_pose(on_body, in_world);
  if (!fitted) return std::nullopt;
  BodyPose pose{.world_from_body = *fitted, .markers = int(on_body.size())};
  for (int i = 0; i < pose.markers; ++i) {
    const double residual = (in_world[i] - transformed(*fitted, on_body[i])).norm();
    pose.residual += residual * residual / pose.markers;
    pose.worst_residual = std::max(pose.worst_residual, residual);
  }
  pose.residual = std::sqrt(pose.residual);
  return pose;
}

std::optional<BodyPose> fit_body_within(std::span<const Eigen::Vector3d> markers,
                                        BodyPoints& points, double reach) {
  std::optional<BodyPose> pose = fit_body(markers, points);
  while (pose && pose->worst_residual > reach) {
    // A stray point drags the pose along, and need not be the one that then misses most.
    std::optional<BodyPose> best;
    std::size_t stray = 0;
    for (std::size_t marker = 0; marker < points.size(); ++marker) {
      if (!points[marker]) continue;
      BodyPoints others = points;
      others[marker].reset();
      const std::optional<BodyPose> trial = fit_body(markers, others);
      if (trial && (!best || trial->residual < best->residual)) best = trial, stray = marker;
    }
    if (!best) break;
    points[stray].reset();
    pose = best;
  }
  return pose;
}

}  // namespace recto
