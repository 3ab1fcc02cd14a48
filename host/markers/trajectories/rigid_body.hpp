// A rigid body's pose, from the markers on it.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/geometry/pose.hpp"

namespace recto {

struct BodyTemplate {
  std::string name;
  std::vector<std::string> marker_names;
  std::vector<Eigen::Vector3d> markers;  // In the body's own frame.
  double tolerance = 0;                  // How far a marker may be from its place, beside noise.
  int min_markers = 4;                   // That must be seen to recognise it among other points.

  std::string label(std::size_t marker) const { return name + ":" + marker_names[marker]; }
};

struct BodyPose {
  Pose world_from_body;
  double residual = 0;  // The RMS distance of the markers from their places.
  double worst_residual = 0;
  int markers = 0;
};

using BodyPoints = std::vector<std::optional<Eigen::Vector3d>>;  // One for each marker.

// By least squares. Nothing unless three points are there and not in line.
[[nodiscard]] std::optional<BodyPose> fit_body(std::span<const Eigen::Vector3d> markers,
                                               const BodyPoints& points);

// The same, after removing the worst points while they miss by more than `reach` and a pose
// remains.
[[nodiscard]] std::optional<BodyPose> fit_body_within(std::span<const Eigen::Vector3d> markers,
                                                      BodyPoints& points, double reach);

}  // namespace recto
