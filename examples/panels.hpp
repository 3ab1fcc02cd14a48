// Generated buildings, as flat panels that rays can hit.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "examples/shots.hpp"

namespace recto {

class Panel {
 public:
  // Of a place on it: the distances from its first corner along its first edge, and square to that.
  using Paint = std::function<Rgb(double along, double up)>;

  // The corners are those of a convex polygon, anticlockwise from the front.
  Panel(std::vector<Eigen::Vector3d> corners, Paint paint);

  const std::vector<Eigen::Vector3d>& corners() const { return corners_; }
  [[nodiscard]] Eigen::Vector3d point_at(double along, double up) const;
  [[nodiscard]] Rgb colour_at(const Eigen::Vector3d& point) const;

  // In lengths of the ray, if it meets the panel sooner than `limit`.
  [[nodiscard]] std::optional<double> hit(const Eigen::Vector3d& eye, const Eigen::Vector3d& ray,
                                          double limit) const;

 private:
  std::vector<Eigen::Vector3d> corners_;
  Eigen::Vector3d along_, up_, normal_;
  Paint paint_;
};

// The panels on a lawn at z = 0, under the sky.
[[nodiscard]] Scenery scenery_of(std::vector<Panel> panels);
[[nodiscard]] Rgb lawn_or_sky(const Eigen::Vector3d& eye, const Eigen::Vector3d& ray);

[[nodiscard]] bool is_in_sight(std::span<const Panel> panels, const Eigen::Vector3d& eye,
                               const Eigen::Vector3d& point);

// An OBJ file with one face for each, moved by `offset`.
[[nodiscard]] std::string obj_text(std::span<const Panel> panels, const Eigen::Vector3d& offset);

}  // namespace recto
