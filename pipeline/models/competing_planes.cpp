#include "pipeline/models/competing_planes.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"
#include "host/surface/ray_hits.hpp"
#include "host/surface/shared_wall.hpp"
#include "pipeline/models/occlusion.hpp"

namespace recto {
namespace {

// Of the extent of the plane's points.
constexpr double on_model_share = 0.03, beyond_model_share = 0.1;
constexpr double least_covered_share = 0.75;

bool is_most(std::ptrdiff_t count, std::size_t all) {
  return all > 0 && double(count) >= least_covered_share * double(all);
}

// A perimeter may enclose far more than the points do.
bool lies_within_box(const PlaneSurface& plane, const Outline& outline, const Mesh& mesh) {
  Bounds box;
  box.add(mesh.vertices);
  const auto is_within = [&](const Eigen::Vector2d& corner) {
    const Eigen::Vector3d at = plane.plane().to_world(corner);
    return (box.low - at).cwiseMax(at - box.high).maxCoeff() <=
           beyond_model_share * plane.mean.extent;
  };
  return is_most(std::ranges::count_if(outline, is_within), outline.size());
}

bool has_its_points_on(const PlaneSurface& plane, const Mesh& mesh, const Survey& survey) {
  constexpr std::size_t most_points = 64;
  std::vector<Eigen::Vector3d> points;
  for (std::size_t index = 0; const auto& [point, role] : plane.roles) {
    if (index++ % (1 + plane.roles.size() / most_points) == 0)
      points.push_back(survey.positions[point]);
  }
  const auto is_on_it = [&](const MeshOffset& offset) {
    return offset.distance <= on_model_share * plane.mean.extent;
  };
  return is_most(std::ranges::count_if(offsets_from(mesh, points), is_on_it), points.size());
}

// A floor's points may all lie at the foot of the mesh's walls, so those alone do not tell.
bool competes(const ModelJob& model, int number, const ModelSurface& other) {
  const PlaneSurface& plane = model.placed.planes[number];
  const Outline outline = known_rings(plane, model.placed.layouts[number], model.survey())[0];
  if (!lies_within_box(plane, outline, *other.mesh) ||
      !has_its_points_on(plane, *other.mesh, model.survey())) {
    return false;
  }
  if (gap_on_shared_wall(plane.plane(), outline, *other.mesh)) return true;
  const PointRoles points = model.survey().all_points();
  return std::ranges::any_of(other.photos, [&](const SurfacePhoto& placed) {
    return is_seen_through(model, number, *placed.photo, points, placed.projector.eye.value(),
                           on_model_share * plane.mean.extent);
  });
}

}  // namespace

void find_competing_planes(const ModelJob& model, std::span<ModelSurface> surfaces) {
  const std::size_t planes = model.placed.planes.size();
  for (ModelSurface& plane : surfaces.first(planes)) {
    for (const ModelSurface& other : surfaces.subspan(planes)) {
      if (!plane.yields_to && other.settings.takes_photos && other.mesh &&
          competes(model, plane.number, other)) {
        plane.yields_to = other.number;
      }
    }
  }
}

std::set<std::string> settle_competing_planes(std::span<ModelSurface> surfaces, Plan& plan) {
  std::set<std::string> yielding;
  std::map<int, std::vector<std::string>> by_model;
  for (ModelSurface& plane : surfaces) {
    if (plane.yields_to && surfaces[*plane.yields_to].photos.empty()) plane.yields_to.reset();
    if (!plane.yields_to) continue;
    yielding.insert(plane.settings.name);
    by_model[*plane.yields_to].push_back('"' + plane.settings.name + '"');
  }
  for (const auto& [number, names] : by_model) {
    const bool is_one = names.size() == 1;
    plan.notes.push_back(fmt::format(
        "The {0} {1} with \"{2}\", which models the same part of the object. Views and scenes show "
        "\"{2}\" alone there, unless their `surfaces` list the {3}. Remove the {3} if you do not "
        "need {4} own images.",
        (is_one ? "plane " : "planes ") + list_in_words(names), is_one ? "competes" : "compete",
        surfaces[number].settings.name, is_one ? "plane" : "planes", is_one ? "its" : "their"));
  }
  return yielding;
}

}  // namespace recto
