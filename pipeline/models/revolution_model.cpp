#include <fmt/core.h>

#include "host/geometry/statistics.hpp"
#include "host/surface/outline_camera.hpp"
#include "host/surface/revolution_fit.hpp"
#include "pipeline/models/orientation.hpp"
#include "pipeline/models/surface_kinds.hpp"
#include "pipeline/photos/photo_names.hpp"
#include "pipeline/planes/photo_report.hpp"
#include "pipeline/planes/plane_outline.hpp"

namespace recto {
namespace {

constexpr double rad_per_degree = std::numbers::pi / 180;
constexpr double mesh_tolerance_share = 2e-4;  // Of the radius.
// Of the points' extent, by MisfitPattern. The first is that of a plane that is not flat.
constexpr std::array round_shares{0.005, 0.001, 0.02};

// The job's `heights` and `angles` replace the extent of the points.
void cut_to_extent(const RevolutionSettings& settings, double radius, RevolutionShape& shape) {
  if (const auto& angles = settings.angles_deg) {
    shape.from_rad = (*angles)[0] * rad_per_degree;
    shape.to_rad = (*angles)[1] * rad_per_degree;
  }
  if (!settings.heights) return;
  const RevolutionKind kind = settings.givens.kind;
  const auto [low, high] = std::ranges::minmax(*settings.heights);
  const auto on_side = [&](double height) -> ProfilePoint {
    if (kind == RevolutionKind::cylinder) return {radius, height};
    const ProfilePoint &a = shape.profile.front(), &b = shape.profile.back();
    return {
        std::max(0.0, std::lerp(a.radius, b.radius, (height - a.height) / (b.height - a.height))),
        height};
  };
  shape.profile = kind == RevolutionKind::dome ? dome_profile(radius, low, high)
                                               : Profile{on_side(low), on_side(high)};
}

void warn_if_not_round(const RevolutionFit& fit, RevolutionKind kind, std::span<const int> control,
                       const Survey& survey, ModelSurface& surface) {
  Bounds bounds;
  int furthest = -1;
  for (int i = 0; i < std::ssize(fit.distances); ++i) {
    if (std::ranges::binary_search(fit.strays, control[i])) continue;
    bounds.add({&survey.positions[control[i]], 1});
    if (furthest < 0 || std::abs(fit.distances[i]) > std::abs(fit.distances[furthest]))
      furthest = i;
  }
  // A slender column is as wrong as a wide drum for the same share of its diameter.
  const double diameter = 2 * std::ranges::max(fit.shape.profile, {}, &ProfilePoint::radius).radius;
  const double share = round_shares[int(fit.pattern)];
  if (furthest < 0 || fit.roughness <= share * std::min(bounds.diagonal(), 2 * diameter)) return;
  constexpr std::array names{"cylinder", "cone", "dome", "surface with that profile"};
  surface.warnings.push_back(fmt::format(
      "its control points do not lie on a {}: they are {} RMS from the best one, and {} is {} from "
      "it. The image is true to scale only on that shape. Choose another `shape`, or use a mesh.",
      names[int(kind)], survey.length(fit.rms), survey.ids[control[furthest]],
      survey.length(std::abs(fit.distances[furthest]))));
}

RevolutionFit shape_of(const ModelJob& model, ModelSurface& surface) {
  const RevolutionSettings& settings = surface.settings.revolution.value();
  const RevolutionGivens& givens = settings.givens;
  std::vector<int> control;
  std::vector<Eigen::Vector3d> positions;
  for (const auto& [point, role] : members_of(surface.settings, model.survey())) {
    if (role != PointRole::control) continue;
    control.push_back(point);
    positions.push_back(model.survey().positions[point]);
  }
  RevolutionFit fit{.radius = givens.radius.value_or(0)};
  if (givens.origin && ((settings.heights && givens.radius) || !givens.profile.empty())) {
    fit.shape = {Axis::through(*givens.origin, givens.direction.value_or(givens.up)),
                 givens.profile};
  } else {
    try {
      fit = fit_revolution(positions, givens);
    } catch (const Error& error) {
      throw Error(surface.settings.place.location(),
                  fmt::format("surface \"{}\": {}", surface.settings.name, error.problem()),
                  error.remedy());
    }
  }
  for (int& stray : fit.strays) stray = control[stray];
  if (!fit.strays.empty()) {
    surface.warnings.push_back(
        fmt::format("{} lie far from the surface of the other points, and are left out of its fit.",
                    model.survey().names(fit.strays)));
  }
  if (!fit.distances.empty()) warn_if_not_round(fit, givens.kind, control, model.survey(), surface);
  cut_to_extent(settings, fit.radius, fit.shape);
  return fit;
}

Orientation orient_by_silhouette(const ModelJob& model, const SilhouetteSettings& outline,
                                 const RevolutionShape& shape, std::optional<double> focal_px) {
  const auto& [ends, heights, angle_deg] = outline;
  const Photo& photo = photo_named(model.placed.photos, ends.photo, ends.place.location("photo"));
  Orientation orientation{
      .photo = &photo, .method = OrientedBy::outline, .lens_failure = photo.failure};
  if (photo.failure) return orientation;
  const std::vector<Eigen::Vector2d> px = drawn_pixels(ends, photo, model.placed.settings.control);
  OutlineView view{{{{heights[0], px[0], px[1]}, {heights[1], px[2], px[3]}}},
                   angle_deg.value_or(0) * rad_per_degree,
                   photo.info.width,
                   photo.info.height,
                   {},
                   nominal_focal_px(photo.info)};
  if (!view.nominal_focal_px) view.nominal_focal_px = focal_px;
  try {
    if (model.placed.lenses != nullptr) view.lens = model.placed.lenses->for_photo(photo).lens;
    const OutlineFit fit = orient_by_outline(shape, view);
    orientation.fit = {
        .camera = fit.camera, .mirrored = photo.frame().is_mirrored(), .rms_px = fit.rms_px};
  } catch (const Error& error) {
    orientation.fit = {.problem = error.problem(), .remedy = error.remedy()};
  }
  return orientation;
}

// The median of the photos that share this one's camera and zoom, unless its own plainly differs.
std::optional<double> shared_focal_px(const Orientation& own, std::span<const Orientation> all) {
  constexpr double most_difference = 0.15;
  std::vector<double> found;
  for (const Orientation& other : all) {
    if (other.fit.camera && camera_key(other.photo->info) == camera_key(own.photo->info)) {
      found.push_back(other.fit.camera->lens.fx);
    }
  }
  if (found.empty()) return std::nullopt;
  const double median = lower_median(found);
  if (own.fit.camera && std::abs(own.fit.camera->lens.fx / median - 1) > most_difference) {
    return std::nullopt;
  }
  return median;
}

// An outline replaces a photo's other orientation, and all its marks then check it.
std::vector<Orientation> orient_on(const ModelJob& model, const SurfaceSettings& settings,
                                   const RevolutionShape& shape) {
  if (!settings.takes_photos) return {};
  std::vector<Orientation> all = orient_photos(model, settings), by_outline;
  const std::vector<SilhouetteSettings>& outlines = settings.revolution.value().outlines;
  by_outline.reserve(outlines.size());
  for (const SilhouetteSettings& outline : outlines)
    by_outline.push_back(orient_by_silhouette(model, outline, shape, {}));
  for (std::size_t i = 0; i < outlines.size(); ++i) {
    // One outline tells the focal length poorly, and not at all if it was taken square on.
    Orientation outlined =
        orient_by_silhouette(model, outlines[i], shape, shared_focal_px(by_outline[i], by_outline));
    const auto marked = std::ranges::find(all, outlined.photo, &Orientation::photo);
    if (marked != all.end()) {
      outlined.checks = marked->checks;
      outlined.checks.insert(outlined.checks.end(), marked->control.begin(), marked->control.end());
      all.erase(marked);
    }
    if (outlined.checks.empty() && !outlined.photo->failure && !outlines[i].angle_deg)
      throw outlines[i].ends.place.missing("angle", "270");
    settle_outline_angle(outlined, shape.axis, outlines[i].angle_deg);
    all.push_back(std::move(outlined));
  }
  return all;
}

bool is_seen_from_inside(const RevolutionShape& shape, const ModelJob& model,
                         const SurfaceSettings& settings,
                         std::span<const Orientation> orientations) {
  if (const auto side = settings.revolution.value().is_inside) return *side;
  const PointRoles members = members_of(settings, model.survey());
  int votes = 0, within = 0, beyond = 0;
  for (const Orientation& orientation : orientations) {
    if (!orientation.fit.camera || orientation.method == OrientedBy::outline) continue;
    std::vector<Eigen::Vector3d> points;
    for (const auto* matches : {&orientation.control, &orientation.checks}) {
      for (const SpaceMatch& match : *matches) {
        if (members.contains(match.point)) points.push_back(match.in_world);
      }
    }
    const Eigen::Vector3d eye = centre_of(*orientation.fit.camera);
    const double widest = std::ranges::max(shape.profile, {}, &ProfilePoint::radius).radius;
    if (points.empty()) {
      ++(shape.axis.radius_of(eye) < widest ? within : beyond);
    } else {
      votes += sees_inside(shape, eye, points) ? 1 : -1;
    }
  }
  if (votes != 0) return votes > 0;
  // A vault is also seen from beyond its radius, and hardly from within it unless from below.
  const bool is_vault =
      std::abs(shape.axis.direction.dot(Eigen::Vector3d(model.job.up.data()))) < 0.5;
  if (within == 0 || beyond == 0 || is_vault) return within > 0;
  throw Error(settings.place.location(),
              fmt::format("nothing tells from which side \"{}\" is seen: {} cameras stand within "
                          "its radius and {} beyond",
                          settings.name, within, beyond),
              R"(Set side = "inside" or "outside", or mark one of its points in a photo.)");
}

RevolutionResult describe_shape(const RevolutionFit& fit) {
  const Axis& axis = fit.shape.axis;
  RevolutionResult result{
      {coordinates(axis.origin), coordinates(axis.direction), coordinates(axis.zero)},
      fit.shape.inside ? "inside" : "outside"};
  if (fit.radius > 0) result.radius = fit.radius;
  if (!fit.distances.empty()) {
    result.radius_sigma = shortened(fit.radius_sigma);
    result.shape_rms_units = shortened(fit.rms);
  }
  for (const ProfilePoint& point : fit.shape.profile)
    result.profile.push_back({point.radius, point.height});
  return result;
}

UnrolledResult describe_unrolling(const Unrolling& unrolling, int width, int height) {
  const Revolution& revolution = unrolling.revolution();
  const auto degrees_at = [&](double share) {
    return revolution.angle_at(share * revolution.width()) / rad_per_degree;
  };
  const std::optional<Fan>& fan = unrolling.fan();
  UnrolledResult result{fan ? "fan" : "rectangle", width, height, unrolling.size().y() / height};
  if (fan) {
    const Eigen::Vector2d apex = unrolling.pixel_at(fan->apex, width, height);
    result.column_step = unrolling.size().x() / width;
    result.apex_px = {apex.x(), apex.y()};
    result.inner_radius = fan->inner_radius;
    result.middle_deg = degrees_at(0.5);
    result.spread = fan->spread;
  } else {
    result.first_column_deg = degrees_at(0.5 / width);
    result.column_step_deg = (degrees_at(1) - degrees_at(0)) / width;
  }
  return result;
}

// Round the unrolled image, in steps of at most 1/24 of each side.
std::vector<Xyz> unrolled_perimeter(const Revolution& revolution) {
  constexpr int steps = 24;
  const double right = revolution.width(), top = revolution.height();
  const std::array<Eigen::Vector2d, 5> corners{
      {{0, top}, {right, top}, {right, 0}, {0, 0}, {0, top}}};
  std::vector<Xyz> perimeter;
  for (int i = 0; i < 4 * steps; ++i) {
    const Eigen::Vector2d &from = corners[i / steps], &to = corners[i / steps + 1];
    const Eigen::Vector2d at = from + (to - from) * (double(i % steps) / steps);
    perimeter.push_back(coordinates(revolution.point_at(at).position));
  }
  return perimeter;
}

}  // namespace

std::vector<Orientation> define_revolution(const ModelJob& model, ModelSurface& surface) {
  RevolutionFit fit = shape_of(model, surface);
  std::vector<Orientation> orientations = orient_on(model, surface.settings, fit.shape);
  fit.shape.inside = is_seen_from_inside(fit.shape, model, surface.settings, orientations);
  try {
    const Revolution& revolution = surface.revolution.emplace(fit.shape);
    const auto faceted = std::make_shared<const TexturedMesh>(
        revolution.mesh(mesh_tolerance_share * revolution.widest_radius()));
    surface.mesh = surface.occluder = {faceted, &faceted->mesh};
    surface.geometry = {surface.mesh,
                        [faceted](std::size_t face) { return faceted->textures[face]; }};
    surface.roughness = 3 * fit.rms + mesh_tolerance_share * revolution.widest_radius();
  } catch (const Error& error) {
    throw Error(surface.settings.place.location(), error.problem(), error.remedy());
  }
  surface.described.revolution = describe_shape(fit);
  return orientations;
}

void unroll_revolution(const ModelJob& model, ModelSurface& surface, UnrolledLayout layout) {
  if (!surface.revolution) return;
  try {
    surface.unrolling.emplace(*surface.revolution, layout);
  } catch (const Error& error) {
    throw Error(surface.settings.place.location("layout"), error.problem(), error.remedy());
  }
  const Unrolling& unrolling = *surface.unrolling;
  const auto [width, height] =
      count_pixels(unrolling.size(), surface.pixel_size, surface.settings, surface.pixel_size,
                   model.placed.image->max_output_pixels, model.survey());
  surface.chart = unrolled_chart(unrolling, width, height, surface.number);
  surface.described.unrolled = describe_unrolling(unrolling, width, height);
  surface.described.perimeter = unrolled_perimeter(unrolling.revolution());
}

}  // namespace recto
