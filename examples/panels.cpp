#include "examples/panels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace recto {

Panel::Panel(std::vector<Eigen::Vector3d> corners, Paint paint)
    : corners_(std::move(corners)), paint_(std::move(paint)) {
  along_ = (corners_[1] - corners_[0]).normalized();
  normal_ = along_.cross(corners_[2] - corners_[0]).normalized();
  up_ = normal_.cross(along_);
}

Eigen::Vector3d Panel::point_at(double along, double up) const {
  return corners_[0] + along * along_ + up * up_;
}

Rgb Panel::colour_at(const Eigen::Vector3d& point) const {
  return paint_(along_.dot(point - corners_[0]), up_.dot(point - corners_[0]));
}

std::optional<double> Panel::hit(const Eigen::Vector3d& eye, const Eigen::Vector3d& ray,
                                 double limit) const {
  const double reach = normal_.dot(corners_[0] - eye) / normal_.dot(ray);
  if (!(reach > 0 && reach < limit)) return std::nullopt;
  const Eigen::Vector3d point = eye + reach * ray, *from = &corners_.back();
  for (const Eigen::Vector3d& to : corners_) {
    if (normal_.dot((to - *from).cross(point - to)) < 0) return std::nullopt;
    from = &to;
  }
  return reach;
}

Rgb lawn_or_sky(const Eigen::Vector3d& eye, const Eigen::Vector3d& ray) {
  if (ray.z() > -1e-3) return Rgb(176, 196, 214) - Rgb(70, 44, 8) * float(ray.z());
  const Eigen::Vector3d foot = eye - ray * (eye.z() / ray.z());
  return Rgb(92, 112, 74) + 9 * smooth_noise(foot.x() * 2, foot.y() * 2, 1);
}

Scenery scenery_of(std::vector<Panel> panels) {
  return [panels = std::move(panels)](const Eigen::Vector3d& eye, const Eigen::Vector3d& ray) {
    const Panel* nearest = nullptr;
    double reach = INFINITY;
    for (const Panel& panel : panels) {
      if (const auto hit = panel.hit(eye, ray, reach)) {
        nearest = &panel;
        reach = *hit;
      }
    }
    return nearest != nullptr ? nearest->colour_at(eye + reach * ray) : lawn_or_sky(eye, ray);
  };
}

bool is_in_sight(std::span<const Panel> panels, const Eigen::Vector3d& eye,
                 const Eigen::Vector3d& point) {
  return std::ranges::none_of(
      panels, [&](const Panel& panel) { return panel.hit(eye, point - eye, 0.999).has_value(); });
}

std::string obj_text(std::span<const Panel> panels, const Eigen::Vector3d& offset) {
  std::string vertices, faces;
  int count = 0;
  for (const Panel& panel : panels) {
    faces += 'f';
    for (const Eigen::Vector3d& corner : panel.corners()) {
      const Eigen::Vector3d at = corner + offset;
      vertices += fmt::format("v {:.4f} {:.4f} {:.4f}\n", at.x(), at.y(), at.z());
      faces += fmt::format(" {}", ++count);
    }
    faces += '\n';
  }
  return vertices + faces;
}

}  // namespace recto
