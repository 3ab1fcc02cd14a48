#include "pipeline/planes/plane_surface.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/base/text.hpp"

namespace recto {
namespace {

constexpr double flat_share = 0.005;  // Of the extent, for the RMS distance from the plane.
// A step or a bend is reported from this share on, if the points' own distances understate it.
constexpr double hidden_relief_share = 0.001, hidden_relief_ratio = 2;
constexpr double wild_check_share =
    0.1;  // Of the extent: a mistyped point says nothing of the shape.

std::vector<SurfaceSettings> default_surfaces(SurfaceSettings plane, const Survey& survey,
                                              Plan& plan) {
  if (survey.groups.empty()) {
    plan.notes.emplace_back(
        "The job has no [[surface]], so all points form one plane, named \"plane\".");
    return {plane};
  }
  plan.notes.emplace_back("The job has no [[surface]], so each group of points forms a plane.");
  std::vector<SurfaceSettings> surfaces;
  for (const auto& [name, members] : survey.groups) {
    plane.group = plane.name = name;
    surfaces.push_back(plane);
  }
  return surfaces;
}

std::string describe_relief(const PlaneSurface& surface, std::vector<int> control,
                            const Survey& survey) {
  std::erase_if(control, [&](int point) { return std::ranges::count(surface.mean.strays, point); });
  const auto distance = [&](int point) {
    return std::abs(surface.plane().distance(survey.positions[point]));
  };
  const int furthest = std::ranges::max(control, {}, distance);
  return fmt::format(
      "the control points of \"{}\" are not flat: they lie {} RMS from their mean plane, and {} "
      "lies {} from it. The image is true to scale only on that plane. Check the coordinates, and "
      "that the surface's `group` holds the points of one plane.",
      surface.settings.name, survey.length(surface.mean.rms), survey.ids[furthest],
      survey.length(distance(furthest)));
}

std::string describe_two_planes(const PlaneSurface& surface, const PlaneRelief& relief,
                                std::span<const int> points, const Survey& survey) {
  std::vector<int> beyond;
  for (const int point : points) {
    if (relief.is_beyond(surface.plane().to_plane(survey.positions[point])))
      beyond.push_back(point);
  }
  return fmt::format(
      "the points of \"{}\" are not flat: {} lie on {}. The surface is about {} RMS from their "
      "mean "
      "plane, on which alone the image is true to scale. Give each part its own `group` and "
      "[[surface]].",
      surface.settings.name, survey.names(beyond),
      relief.is_step
          ? fmt::format("a plane of their own, parallel to that of the others and {} from it",
                        survey.length(relief.step()))
          : fmt::format("a plane of their own, at {:.1f} degrees to that of the others",
                        relief.bend_rad() * 180 / std::numbers::pi),
      survey.length(relief.rms));
}

// Check points take part, since this only tests the plane.
void test_for_two_planes(PlaneSurface& surface, const Survey& survey) {
  const MeanPlane& mean = surface.mean;
  std::vector<int> points;
  std::vector<Eigen::Vector3d> local;
  for (const auto& [point, role] : surface.roles) {
    const double distance = mean.plane.distance(survey.positions[point]);
    if (std::ranges::binary_search(mean.strays, point) ||
        std::abs(distance) > wild_check_share * mean.extent)
      continue;
    const Eigen::Vector2d place = mean.plane.to_plane(survey.positions[point]);
    points.push_back(point);
    local.emplace_back(place.x(), place.y(), distance);
  }
  surface.relief = find_relief(local);
  const double limit = std::clamp(hidden_relief_ratio * mean.rms, hidden_relief_share * mean.extent,
                                  flat_share * mean.extent);
  if (!surface.relief) return;
  if (surface.relief->rms > (surface.relief->is_certain ? limit : flat_share * mean.extent)) {
    surface.relief_warning = describe_two_planes(surface, *surface.relief, points, survey);
  }
}

void fit_surface(PlaneSurface& surface, const Survey& survey, const Eigen::Vector3d& up) {
  std::vector<int> control;
  std::vector<Eigen::Vector3d> positions;
  for (const auto& [point, role] : surface.roles) {
    if (role != PointRole::control) continue;
    control.push_back(point);
    positions.push_back(survey.positions[point]);
  }
  if (control.empty()) return;
  surface.mean = fit_mean_plane(positions, up);
  surface.is_wall = surface.plane().top.dot(up) > std::sqrt(0.5);
  for (int& stray : surface.mean.strays) stray = control[stray];
  if (surface.mean.rms > flat_share * surface.mean.extent) {
    surface.relief_warning = describe_relief(surface, control, survey);
  }
  const double used = double(control.size() - surface.mean.strays.size());
  surface.roughness = surface.mean.rms * std::sqrt(used / std::max(1.0, used - 3));
  test_for_two_planes(surface, survey);
  if (surface.relief_warning && surface.settings.takes_photos && !surface.settings.relief) {
    *surface.relief_warning += fmt::format(
        " If it is one front with relief, add this line to its [[surface]]: {}", relief_line);
  }
}

}  // namespace

PointRoles members_of(const SurfaceSettings& settings, const Survey& survey) {
  if (!settings.group) return survey.all_points();
  const std::string& group = *settings.group;
  if (const auto found = survey.groups.find(group); found != survey.groups.end()) {
    return found->second;
  }
  std::vector<std::string> names;
  for (const auto& [name, members] : survey.groups) names.push_back(name);
  throw Error(settings.place.location("group"), fmt::format("there is no group \"{}\"", group),
              names.empty()
                  ? "Under [control], set `groups` to a table with the columns group, id and role."
                  : fmt::format("Did you mean \"{}\"? The groups are {}.",
                                nearest_name(group, names).value_or(""), list_in_words(names)));
}

std::vector<int> perimeter_points(const OutlineSettings& outline, const Survey& survey) {
  const Location& where = outline.points.where;
  std::vector<int> points;
  for (const std::string& id : outline.points.names) {
    const std::optional<int> point = survey.find(composed(id));
    if (!point) {
      throw Error(where,
                  fmt::format("perimeter point \"{}\" is not in {}", id, survey.file.string()),
                  fmt::format("Did you mean \"{}\"?", nearest_name(id, survey.ids).value_or("")));
    }
    if (points.empty() || points.back() != *point) points.push_back(*point);
  }
  if (points.size() > 1 && points.front() == points.back()) points.pop_back();
  if (!points.empty() && points.size() < 3) {
    throw Error(where, "a perimeter needs three or more different points",
                "List its corners in order, or remove the key to get the box of all the points.");
  }
  return points;
}

PlaneSurface define_plane(const SurfaceSettings& settings, const Survey& survey,
                          const Eigen::Vector3d& up) {
  PlaneSurface surface{.settings = settings, .up = up};
  surface.roles = members_of(settings, survey);
  surface.perimeter = perimeter_points(settings.outlines[0], survey);
  fit_surface(surface, survey, up);
  return surface;
}

std::vector<PlaneSurface> define_planes(const Job& job, const Survey& survey, Plan& plan) {
  const PhotoSettings& settings = job.photos.value();
  std::vector<PlaneSurface> surfaces;
  for (const SurfaceSettings& one : settings.surfaces.empty()
                                        ? default_surfaces(settings.default_plane, survey, plan)
                                        : settings.surfaces) {
    if (!one.is_photo_plane()) continue;
    plan.claim_name(one.name, one.place.location("name"));
    PlaneSurface surface = define_plane(one, survey, Eigen::Vector3d(job.up.data()));
    if (!surface.mean.strays.empty()) {
      plan.warnings.push_back(describe_strays(surface, surface.mean.strays, survey));
    }
    surfaces.push_back(std::move(surface));
  }
  return surfaces;
}

std::string describe_strays(const PlaneSurface& surface, std::span<const int> points,
                            const Survey& survey) {
  double nearest = INFINITY;
  for (const int point : points) {
    nearest = std::min(nearest, std::abs(surface.plane().distance(survey.positions[point])));
  }
  const bool is_one = points.size() == 1;
  return fmt::format(
      "{} {} left out of \"{}\" as {} {} from the plane of the other control points, which are "
      "within {} RMS of it. Check the coordinates in {}, and the surface's `group`.",
      survey.names(points), is_one ? "is" : "are", surface.settings.name,
      is_one ? "a blunder: the point lies" : "blunders: the points lie at least",
      survey.length(nearest), survey.length(surface.mean.rms), survey.file.filename().string());
}

}  // namespace recto
