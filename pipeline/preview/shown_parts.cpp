#include "pipeline/preview/shown_parts.hpp"

#include <algorithm>
#include <utility>

#include "host/geometry/polygon.hpp"

namespace recto {

void ShownParts::add_plane(const Camera& mapping, Corners perimeter, std::vector<Corners> holes) {
  parts_.push_back({mapping, std::move(perimeter), std::move(holes)});
}

bool ShownParts::shows(const Eigen::Vector2d& px) const {
  bool is_on_a_plane = false;
  for (const Part& part : parts_) {
    const std::optional<Eigen::Vector2d> point = part.mapping.back_project(px);
    if (!point || !polygon_contains(part.perimeter, *point)) continue;
    const auto hides = [&](const Corners& hole) { return polygon_contains(hole, *point); };
    if (std::ranges::any_of(part.holes, hides)) return false;
    is_on_a_plane = true;
  }
  return is_on_a_plane;
}

void ShownParts::blank_rest(Thumbnail& photo) const {
  photo.keep_only([&](double x, double y) { return shows({x, y}); });
}

void ShownParts::add_to(Fingerprint& hash) const {
  const auto add = [&](const Corners& corners) {
    for (const Eigen::Vector2d& corner : corners) hash.add(corner.x()).add(corner.y());
  };
  for (const Part& part : parts_) {
    for (const double entry : part.mapping.camera_from_plane().reshaped()) hash.add(entry);
    add(part.perimeter);
    std::ranges::for_each(part.holes, add);
  }
}

}  // namespace recto
