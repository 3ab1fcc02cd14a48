#include "pipeline/models/surface_kinds.hpp"

#include <ranges>

#include "host/surface/sheet_sides.hpp"

namespace recto {
namespace {

std::vector<MarkedPoint> marked_points_of(const ModelJob& model, const ModelSurface& surface) {
  constexpr double reach_share = 0.02;  // Of the surface's diagonal.
  constexpr std::size_t most_points = 500;
  if (!surface.mesh || surface.photos.empty()) return {};
  const Mesh& mesh = *surface.mesh;
  Bounds bounds;
  bounds.add(mesh.vertices);
  const double reach = reach_share * bounds.diagonal();
  // A plane has only photos from its own side, so any face will do that is not a step's.
  if (surface.kind == "plane") {
    const Eigen::Vector3d& normal = model.placed.planes[surface.number].plane().normal;
    const std::size_t face =
        std::ranges::max(std::views::iota(std::size_t{0}, mesh.faces.size()), {},
                         [&](std::size_t i) { return std::abs(mesh.area_normal(i).dot(normal)); });
    MarkedPoint point{surface.number,
                      (mesh.corner(face, 0) + mesh.corner(face, 1) + mesh.corner(face, 2)) / 3,
                      reach};
    for (const SurfacePhoto& placed : surface.photos) point.eyes.push_back(*placed.projector.eye);
    return {point};
  }
  const PointRoles members = members_of(surface.settings, model.survey());
  std::map<int, std::vector<Eigen::Vector3d>> eyes;
  for (const SurfacePhoto& placed : surface.photos) {
    for (const PhotoMark& mark : placed.photo->marks) {
      if (members.contains(mark.point)) eyes[mark.point].push_back(*placed.projector.eye);
    }
  }
  std::vector<MarkedPoint> points;
  std::size_t index = 0;
  for (auto& [point, own] : eyes) {
    if (index++ % (1 + eyes.size() / most_points) != 0) continue;
    points.push_back({surface.number, model.survey().positions[point], reach, std::move(own)});
  }
  return points;
}

}  // namespace

void tell_sides(const ModelJob& model, std::span<const ModelSurface> surfaces, ChartShape& chart) {
  if (chart.sheet_count == 0) return;
  std::vector<MarkedPoint> points;
  for (const ModelSurface& surface : surfaces) {
    std::ranges::move(marked_points_of(model, surface), std::back_inserter(points));
  }
  chart.told_sides = sides_told_by(std::move(points), chart);
}

void tell_margins(const ModelJob& model, const ImageGrid& grid, ChartShape& chart) {
  const ViewGrid view = view_grid_of(grid);
  for (int number = 0; number < std::ssize(model.placed.planes); ++number) {
    const std::optional<SurfaceLayout>& layout = model.placed.layouts[number];
    if (!layout || !layout->is_default_box || model.placed.planes[number].settings.relief) continue;
    Outline& outline = chart.known_outlines[number];
    for (const Eigen::Vector2d& corner : layout->known_rings[0]) {
      const Eigen::Vector3d offset =
          (model.placed.planes[number].plane().to_world(corner) - view.origin) /
          view.x_step.squaredNorm();
      outline.emplace_back(view.x_step.dot(offset), view.y_step.dot(offset));
    }
  }
}

}  // namespace recto
