#include <fmt/core.h>

#include "host/geometry/statistics.hpp"
#include "host/surface/outline_camera.hpp"
#include "host/surface/revolution_fit.hpp"
#include "pipeline/models/outline_angle.hpp"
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

// Exactly `count` numbers, if the key is there.
std::optional<std::vector<double>> counted_numbers(const JobTable& table, std::string_view key,
                                                   std::size_t count, std::string_view meaning) {
  std::optional<std::vector<double>> values = table.numbers(key);
  if (values && values->size() != count) {
    throw Error(table.location(key), fmt::format("\"{}\" must be {} numbers", key, count),
                fmt::format("They are {}.", meaning));
  }
  return values;
}

RevolutionGivens read_givens(const JobTable& table, const Job& job) {
  const std::optional<std::vector<double>> radii = table.numbers("radii");
  RevolutionGivens givens{.radius = table.positive("radius"), .up = Eigen::Vector3d(job.up.data())};
  givens.kind = table
                    .choice<RevolutionKind>("shape", {{"cylinder", RevolutionKind::cylinder},
                                                      {"cone", RevolutionKind::cone},
                                                      {"dome", RevolutionKind::dome},
                                                      {"profile", RevolutionKind::profile}})
                    .value_or(RevolutionKind::cylinder);
  if (const auto xyz = counted_numbers(table, "origin", 3, "X, Y and Z"))
    givens.origin = Eigen::Vector3d(xyz->data());
  if (const auto axis = table.direction("axis")) givens.direction = Eigen::Vector3d(axis->data());
  if (givens.kind == RevolutionKind::profile) table.require("radii", "[0.5, 0.45, 0.6]");
  if (givens.radius && (radii || givens.kind == RevolutionKind::cone)) {
    throw Error(table.location("radius"), "this shape has more than one radius",
                "Give `radii` and `heights`, one of each for each level.");
  }
  if (!radii) return givens;

  table.require("heights", "[0, 2, 2.3]");
  const auto heights =
      counted_numbers(table, "heights", radii->size(), "one for each of the radii");
  if (radii->size() < 2 || std::ranges::min(*radii) < 0) {
    throw Error(table.location("radii"), "\"radii\" must be two or more lengths",
                "List the profile's radii from the bottom up.");
  }
  givens.kind = RevolutionKind::profile;
  for (std::size_t i = 0; heights && i < radii->size(); ++i)
    givens.profile.push_back({(*radii)[i], (*heights)[i]});
  if (givens.profile.front().height > givens.profile.back().height)
    std::ranges::reverse(givens.profile);
  return givens;
}

// The job's `heights` and `angles` replace the extent of the points.
void cut_to_extent(const JobTable& table, RevolutionKind kind, double radius,
                   RevolutionShape& shape) {
  if (const auto angles = counted_numbers(table, "angles", 2, "the first and last, in degrees")) {
    const double span = (*angles)[1] - (*angles)[0];
    if (!(span > 0 && span <= 360)) {
      throw Error(table.location("angles"), "\"angles\" must rise, by at most 360 degrees",
                  "For example: angles = [-90, 90]");
    }
    shape.from_rad = (*angles)[0] * rad_per_degree;
    shape.to_rad = (*angles)[1] * rad_per_degree;
  }
  if (kind == RevolutionKind::profile) return;
  const auto heights =
      counted_numbers(table, "heights", 2, "the lowest and highest along the axis");
  if (!heights) return;
  const auto [low, high] = std::ranges::minmax(*heights);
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
  const JobTable& table = surface.settings.table;
  const RevolutionGivens givens = read_givens(table, model.job);
  std::vector<int> control;
  std::vector<Eigen::Vector3d> positions;
  for (const auto& [point, role] : members_of(surface.settings, model.survey())) {
    if (role != PointRole::control) continue;
    control.push_back(point);
    positions.push_back(model.survey().positions[point]);
  }
  RevolutionFit fit{.radius = givens.radius.value_or(0)};
  if (givens.origin && table.has("heights") && (givens.radius || !givens.profile.empty())) {
    fit.shape = {Axis::through(*givens.origin, givens.direction.value_or(givens.up)),
                 givens.profile};
  } else {
    try {
      fit = fit_revolution(positions, givens);
    } catch (const Error& error) {
      throw Error(table.location(),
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
  cut_to_extent(table, givens.kind, fit.radius, fit.shape);
  return fit;
}

Orientation orient_by_table(const ModelJob& model, const JobTable& table,
                            const RevolutionShape& shape, std::optional<double> focal_px) {
  table.allow_only({"photo", "heights", "pixels", "angle"});
  table.require("photo", "\"column.jpg\"");
  table.require("heights", "[0, 2.5]");
  const Photo& photo =
      photo_named(model.placed.photos, table.text("photo").value_or(""), table.location("photo"));
  const auto heights =
      counted_numbers(table, "heights", 2, "the two levels").value_or(std::vector<double>());
  static_cast<void>(
      counted_numbers(table, "pixels", 8, "x and y of the left and the right end at each level"));
  Orientation orientation{
      .photo = &photo, .method = OrientedBy::outline, .lens_failure = photo.failure};
  if (photo.failure) return orientation;
  const std::vector<Eigen::Vector2d> px = drawn_pixels(table, photo, model.placed.settings.control);
  OutlineView view{{{{heights[0], px[0], px[1]}, {heights[1], px[2], px[3]}}},
                   table.number("angle").value_or(0) * rad_per_degree,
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
  const std::vector<JobTable> tables = settings.table.tables("outline");
  by_outline.reserve(tables.size());
  for (const JobTable& table : tables)
    by_outline.push_back(orient_by_table(model, table, shape, {}));
  for (std::size_t i = 0; i < tables.size(); ++i) {
    // One outline tells the focal length poorly, and not at all if it was taken square on.
    Orientation outlined =
        orient_by_table(model, tables[i], shape, shared_focal_px(by_outline[i], by_outline));
    const auto marked = std::ranges::find(all, outlined.photo, &Orientation::photo);
    if (marked != all.end()) {
      outlined.checks = marked->checks;
      outlined.checks.insert(outlined.checks.end(), marked->control.begin(), marked->control.end());
      all.erase(marked);
    }
    if (outlined.checks.empty() && !outlined.photo->failure) tables[i].require("angle", "270");
    settle_outline_angle(outlined, shape.axis, tables[i].number("angle"));
    all.push_back(std::move(outlined));
  }
  return all;
}

bool is_seen_from_inside(const RevolutionShape& shape, const ModelJob& model,
                         const SurfaceSettings& settings,
                         std::span<const Orientation> orientations) {
  if (const auto side = settings.table.choice<bool>("side", {{"inside", true}, {"outside", false}}))
    return *side;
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
  throw Error(settings.table.location(),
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
  const JobTable& table = surface.settings.table;
  table.allow_only({"name", "kind", "group", "orient_by", "pixel_size", "mosaic", "tolerance",
                    "textured", "texture", "drawing", "shape", "origin", "axis", "radius", "radii",
                    "heights", "angles", "side", "outline"});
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
    throw Error(table.location(), error.problem(), error.remedy());
  }
  surface.described.revolution = describe_shape(fit);
  return orientations;
}

void unroll_revolution(const ModelJob& model, ModelSurface& surface, UnrolledLayout layout) {
  if (!surface.revolution) return;
  try {
    surface.unrolling.emplace(*surface.revolution, layout);
  } catch (const Error& error) {
    throw Error(surface.settings.table.location("layout"), error.problem(), error.remedy());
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
