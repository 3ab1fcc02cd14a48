#include "pipeline/planes/surface_layout.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <set>

#include "host/geometry/plane_viewpoint.hpp"
#include "host/geometry/polygon.hpp"
#include "host/geometry/resection.hpp"
#include "host/geometry/statistics.hpp"
#include "pipeline/planes/photo_report.hpp"

namespace recto {
namespace {

using Views = std::span<const KeptView* const>;

constexpr double default_margin_share = 0.05;  // Of the box's longer side.
constexpr double longest_side_px = 1 << 30;    // Sums of two coordinates must fit an int.

// Points whose coordinates put them outside every photo that shows them. One mistyped digit would
// otherwise stretch the default box.
std::set<int> refuted_points(Views views, const Survey& survey) {
  std::set<int> refuted, confirmed;
  const auto is_confirmed = [&](const PhotoMark& mark) {
    return confirmed.contains(mark.point) || !views[0]->surface->roles.contains(mark.point);
  };
  for (const KeptView* kept : views) {
    if (kept->is_posed() || std::ranges::all_of(kept->photo->marks, is_confirmed)) continue;
    const SurfaceView view = kept->whole(survey);
    const PhotoFrame frame = view.photo->frame();
    for (const auto* matches : {&view.control, &view.checks}) {
      for (const PlaneMatch& match : *matches) {
        const PhotoPoint point = view.mapping().project(match.on_plane);
        const bool is_seen = point.in_front && frame.contains(point.px, 0.05 * frame.width_px);
        (is_seen || !frame.contains(match.in_photo) ? confirmed : refuted).insert(match.point);
      }
    }
  }
  std::erase_if(refuted, [&](int point) { return confirmed.contains(point); });
  return refuted;
}

Eigen::AlignedBox2d box_of_points(Views views, const Survey& survey, Plan& plan) {
  const PlaneSurface& surface = *views[0]->surface;
  const std::set<int> refuted = refuted_points(views, survey);
  Eigen::AlignedBox2d box;
  for (const auto& [point, role] : surface.roles) {
    if (refuted.contains(point) || std::ranges::binary_search(surface.mean.strays, point)) continue;
    box.extend(surface.plane().to_plane(survey.positions[point]));
  }
  for (const PlaneMatch& match : views[0]->whole(survey).used()) box.extend(match.on_plane);
  if (!refuted.empty()) {
    plan.warnings.push_back(fmt::format(
        "the coordinates of {} in {} lie outside the photos that show them, so the box of \"{}\" "
        "ignores them. Check for a typing error.",
        survey.names(std::vector(refuted.begin(), refuted.end())), survey.file.filename().string(),
        surface.settings.name));
  }
  return box;
}

std::vector<Outline> known_rings_of(const PlaneSurface& surface, const SurfaceLayout& layout,
                                    const Survey& survey) {
  const Eigen::AlignedBox2d box(layout.low, layout.high);
  const auto is_in_box = [&](const Eigen::Vector2d& point) { return box.contains(point); };
  std::vector<Outline> rings{layout.is_default_box ? surveyed_part(surface, survey, is_in_box)
                                                   : layout.perimeter};
  for (const Outline& hole : layout.holes) {
    const auto is_inside = [&](const auto& corner) { return polygon_contains(rings[0], corner); };
    if (!layout.is_default_box || std::ranges::all_of(hole, is_inside)) rings.push_back(hole);
  }
  return rings;
}

}  // namespace

double to_two_digits(double value) {
  const double per_step = std::pow(10, 1 - std::floor(std::log10(value)));
  return std::round(value * per_step) / per_step;
}

std::array<int, 2> count_pixels(const Eigen::Array2d& size, double pixel_size,
                                const SurfaceSettings& settings, double resolved, double max_pixels,
                                const Survey& survey) {
  // A last pixel counts if its centre is inside. The odd threshold keeps round sizes off the tie.
  const Eigen::Array2d pixels = (size / pixel_size - 0.501).ceil().max(1);
  if (pixels.prod() <= max_pixels && pixels.maxCoeff() <= longest_side_px) {
    return {static_cast<int>(pixels.x()), static_cast<int>(pixels.y())};
  }
  const double smallest = std::max(std::sqrt(size.prod() / max_pixels),  //
                                   size.maxCoeff() / longest_side_px);
  throw Error(
      settings.place.location("pixel_size"),
      fmt::format("the images of \"{}\" would be too large: {:.0f} x {:.0f} pixels, for {} x {}",
                  settings.name, pixels.x(), pixels.y(), survey.length(size.x()),
                  survey.length(size.y())),
      fmt::format("The limit is {:g} gigapixels. Lengths are in \"{}\", and the photos resolve {:g}"
                  ": try pixel_size = {:g}, or a smaller perimeter. If the size is meant, raise "
                  "`max_pixels` under [image].",
                  max_pixels / 1e9, survey.units, resolved,
                  std::max(resolved, to_two_digits(1.1 * smallest))));
}

Eigen::Matrix3d SurfaceLayout::plane_from_image(bool front) const {
  const double step = front ? pixel_size : -pixel_size;
  return Eigen::Matrix3d{{step, 0, (front ? low : high).x() + step / 2},
                         {0, -pixel_size, high.y() - pixel_size / 2},
                         {0, 0, 1}};
}

SurfaceLayout lay_out_surface(Views views, const ControlSettings& control, const Survey& survey,
                              double max_pixels, Plan& plan) {
  const PlaneSurface& surface = *views[0]->surface;
  SurfaceLayout layout;
  layout.perimeter = given_outline(surface.settings.outlines[0], views, control, survey, plan);
  const bool is_box = layout.is_default_box = layout.perimeter.empty();
  Eigen::AlignedBox2d box = is_box ? box_of_points(views, survey, plan) : Eigen::AlignedBox2d();
  for (const Eigen::Vector2d& corner : layout.perimeter) box.extend(corner);
  const double margin =
      surface.settings.margin.value_or(is_box ? default_margin_share * box.sizes().maxCoeff() : 0);
  layout.low = box.min().array() - margin;
  layout.high = box.max().array() + margin;
  if (is_box) {
    layout.perimeter = {{layout.low.x(), layout.high.y()},
                        layout.high,
                        {layout.high.x(), layout.low.y()},
                        layout.low};
  }
  layout.holes = given_holes(layout.perimeter, views, control, survey, plan);
  layout.known_rings = known_rings_of(surface, layout, survey);

  std::vector<double> sizes;
  for (const KeptView* view : views) {
    sizes.push_back(view->resolved());
    ++(view->sees_front() ? layout.front_views : layout.back_views);
  }
  const double resolved = to_two_digits(lower_median(sizes));
  layout.pixel_size = surface.settings.pixel_size.value_or(resolved);
  const auto [width, height] = count_pixels(layout.high - layout.low, layout.pixel_size,
                                            surface.settings, resolved, max_pixels, survey);
  layout.width_px = width;
  layout.height_px = height;
  for (const bool front : {false, true})
    layout.described[front] =
        std::make_shared<GeometryResult>(describe_layout(surface, layout, front));
  return layout;
}

std::vector<Outline> known_rings(const PlaneSurface& surface,
                                 const std::optional<SurfaceLayout>& layout, const Survey& survey) {
  return layout ? layout->known_rings : std::vector<Outline>{surveyed_part(surface, survey)};
}

Eigen::Vector3d rough_eye(const SurfaceView& view, std::optional<double> prior_focal_px) {
  if (view.posed_middle) return centre_of(*view.known_camera);
  if (view.known_camera != nullptr) prior_focal_px = view.known_camera->lens.fx;
  const Eigen::Vector3d over = viewpoint_over_plane(view.mapping(), view.photo->info.width,
                                                    view.photo->info.height, prior_focal_px);
  const Plane& plane = view.surface->plane();
  return plane.to_world(over.head<2>()) + (view.sees_front() ? over.z() : -over.z()) * plane.normal;
}

Eigen::Matrix2d jacobian_amid_marks(const SurfaceView& view) {
  if (view.posed_middle) return view.mapping().project(*view.posed_middle).px_by_plane;
  Eigen::AlignedBox2d box;
  for (const PlaneMatch& match : view.used()) box.extend(match.on_plane);
  return view.mapping().project(box.center()).px_by_plane;
}

double resolved_size(const SurfaceView& view) {
  return 1 / std::sqrt(std::abs(jacobian_amid_marks(view).determinant()));
}

Placement place_view(const SurfaceView& view, const SurfaceLayout& layout) {
  const Plane& plane = view.surface->plane();
  const Eigen::Matrix3d plane_from_image = layout.plane_from_image(view.sees_front());
  Placement placement{.obstacles = layout.obstacles};
  placement.grid = {.origin = coordinates(plane.to_world(plane_from_image.col(2).head<2>())),
                    .x_step = coordinates(plane_from_image(0, 0) * plane.right),
                    .y_step = coordinates(plane_from_image(1, 1) * plane.top),
                    .width = layout.width_px,
                    .height = layout.height_px};
  placement.mapping.lens = view.mapping().lens;
  Eigen::Matrix<double, 3, 3, Eigen::RowMajor>::Map(placement.mapping.homography) =
      view.mapping().camera_from_plane() * plane_from_image;
  if (layout.is_default_box && layout.holes.empty()) return placement;

  const Eigen::Matrix3d image_from_plane = plane_from_image.inverse();
  const auto add_ring = [&](const Outline& outline) {
    Ring& ring = placement.perimeter.emplace_back();
    for (const Eigen::Vector2d& corner : outline) {
      const Eigen::Vector3d px = image_from_plane * corner.homogeneous();
      ring.push_back({px.x(), px.y()});
    }
  };
  add_ring(layout.perimeter);
  std::ranges::for_each(layout.holes, add_ring);
  return placement;
}

}  // namespace recto
