#include "pipeline/planes/view_accuracy.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "host/geometry/linear_fits.hpp"
#include "host/geometry/plane_viewpoint.hpp"
#include "host/geometry/polygon.hpp"

namespace recto {
namespace {

constexpr int places_across = 9;
constexpr double most_parallax = 8;  // A more grazing view has a warning of its own.

bool is_in_photo(const SurfaceView& view, const Eigen::Vector2d& place) {
  const PhotoPoint point = view.mapping().project(place);
  return point.in_front && point.unfolded && view.photo->frame().contains(point.px);
}

// The image shows each detail where its ray meets the plane, so relief counts along that ray.
double relief_error(const SurfaceView& view, std::span<const Eigen::Vector2d> places) {
  const PlaneSurface& surface = *view.surface;
  // Points that are given in two dimensions spare the search for the viewpoint.
  if (!surface.relief && surface.roughness <= 1e-12 * surface.mean.extent) return 0;
  const Eigen::Vector3d eye =
      viewpoint_over_plane(view.mapping(), view.photo->info.width, view.photo->info.height);
  // Half of a doubtful step keeps a true one within the stated error's factor of three.
  const double belief = surface.relief && surface.relief->is_certain ? 1 : 0.5;
  double squares = 0;
  for (const Eigen::Vector2d& place : places) {
    const double depth = std::hypot(
        surface.roughness, surface.relief ? belief * surface.relief->distance_at(place) : 0);
    const double slant = std::hypot(1, (place - eye.head<2>()).norm() / eye.z());
    squares += std::pow(depth * std::min(most_parallax, slant), 2);
  }
  return std::sqrt(squares / places.size());
}

// No mark has shaped a known camera, so all of them test it.
double error_of_known_pose(const SurfaceView& view, const ViewAccuracy& measured,
                           std::span<const Eigen::Vector2d> places) {
  const double luck =
      view.usual_px() * resolved_size(view) / std::sqrt(view.control.size() + view.checks.size());
  const double of_all = rms_error(measured.marks, [](const MarkResult& mark) {
                          return mark.used || is_check(mark);
                        }).units;
  return std::fmax(std::fmax(of_all, measured.check.units),
                   std::hypot(luck, relief_error(view, places)));
}

Reliability reliability_at(const SurfaceView& view, std::span<const Eigen::Vector2d> places) {
  const LinearHomography linear{view.homography().view, view.photo->info.width,
                                view.photo->info.height};
  std::vector<FitProbe> probes;
  for (const Eigen::Vector2d& place : places) probes.push_back(linear.probe(place));
  LinearFit fit = linear_fit(view);
  // An image that owes nothing to the other photos must not be redone whenever they change.
  if (view.fit.other_views && !view.mapping().lens.distorts()) {
    const LensEvidence others = std::exchange(fit.other_photos, {});
    if (Reliability own = assess_reliability(fit, probes); !own.lens_is_untested) return own;
    fit.other_photos = others;
  }
  return assess_reliability(fit, probes);
}

// From the surveyed point, on the plane or off it, to where the image shows its mark.
double residual_on_plane(const SurfaceView& view, const PlaneMatch& match) {
  if (const std::optional<Eigen::Vector2d> shown = view.mapping().back_project(match.in_photo))
    return std::hypot((*shown - match.on_plane).norm(), match.off_plane);
  // A mark beyond the horizon is nowhere on the plane, but it must still count.
  return std::hypot(view.residual_px(match).norm() * resolved_size(view), match.off_plane);
}

std::vector<MarkResult> marks_of(const SurfaceView& view, const Survey& survey) {
  std::vector<MarkResult> marks;
  marks.reserve(view.control.size() + view.strays.size() + view.checks.size());
  const auto add = [&](const PlaneMatch& match, bool is_control, bool is_used) {
    const Eigen::Vector2d residual = view.residual_px(match);
    marks.push_back({survey.ids[match.point], is_control, is_used, match.in_photo.x(),
                     match.in_photo.y(), residual.x(), residual.y(),
                     residual_on_plane(view, match)});
  };
  for (int i = 0; i < std::ssize(view.control); ++i) {
    add(view.control[i], true, !std::ranges::binary_search(view.fit.blunders.left_out, i));
  }
  for (const PlaneMatch& match : view.strays) add(match, true, false);
  for (const PlaneMatch& match : view.checks) add(match, false, false);
  return marks;
}

}  // namespace

RmsError rms_error(std::span<const MarkResult> marks,
                   const std::function<bool(const MarkResult&)>& is_chosen) {
  Eigen::Array2d squares(0, 0), counts(0, 0);
  for (const MarkResult& mark : marks) {
    if (!is_chosen(mark)) continue;
    const Eigen::Array2d own(mark.dx_px * mark.dx_px + mark.dy_px * mark.dy_px,
                             mark.residual_units * mark.residual_units);
    squares += own.isNaN().select(0, own);
    counts += 1 - own.isNaN().cast<double>();
  }
  return {std::sqrt(squares[0] / counts[0]), std::sqrt(squares[1] / counts[1])};
}

LinearFit linear_fit(const SurfaceView& view) {
  return linear_fit(view.fit, view.control, view.checks, view.photo->info.width,
                    view.photo->info.height);
}

ViewAccuracy assess_view(const SurfaceView& view, const SurfaceLayout* layout,
                         const Survey& survey) {
  ViewAccuracy found{marks_of(view, survey)};
  found.control = rms_error(found.marks, &MarkResult::used);
  found.check = rms_error(found.marks, is_check);
  if (layout == nullptr) return found;
  if (view.taped) {
    found.error_units = view.taped->error_units;
    found.tested = view.taped->tested;
  } else if (!view.posed_middle) {
    const std::vector<Eigen::Vector2d> places = places_shown(view, *layout);
    const Reliability& reliability = found.reliability = reliability_at(view, places);
    found.error_units = std::max(std::fmax(found.control.units, found.check.units),
                                 std::hypot(reliability.error_units, relief_error(view, places)));
    found.tested = {reliability.is_checked(), reliability.hidden_mark_units,
                    reliability.hidden_lens_units};
  } else if (!view.control.empty() || !view.checks.empty()) {
    found.error_units = error_of_known_pose(view, found, places_shown(view, *layout));
    found.tested.is_checked = true;
  }
  if (const std::optional<BlockError>& of_block = view.photo->block_error;
      of_block && !std::isnan(of_block->px)) {
    found.error_units = std::max(found.error_units.value_or(0),
                                 std::hypot(of_block->px * resolved_size(view),
                                            relief_error(view, places_shown(view, *layout))));
    found.tested.is_checked = true;
  }
  return found;
}

std::vector<Eigen::Vector2d> outposts(const SurfaceView& view, const SurfaceLayout& layout) {
  const PhotoFrame frame = view.photo->frame();
  std::vector<Eigen::Vector2d> places;
  for (std::size_t i = 0; i < layout.perimeter.size(); ++i) {
    const Eigen::Vector2d& from = layout.perimeter[i];
    const Eigen::Vector2d& to = layout.perimeter[(i + 1) % layout.perimeter.size()];
    for (const double share : {0.0, 0.25, 0.5, 0.75}) {
      const Eigen::Vector2d place = from + share * (to - from);
      if (is_in_photo(view, place)) places.push_back(place);
    }
  }
  for (const double x : {0.0, 0.5, 1.0}) {
    for (const double y : {0.0, 0.5, 1.0}) {
      const auto place = view.mapping().back_project({x * frame.width_px, y * frame.height_px});
      if (place && polygon_contains(layout.perimeter, *place)) places.push_back(*place);
    }
  }
  return places;
}

std::vector<Eigen::Vector2d> places_shown(const SurfaceView& view, const SurfaceLayout& layout) {
  std::vector<Eigen::Vector2d> known = outposts(view, layout), places;
  if (view.posed_middle) known.push_back(*view.posed_middle);
  for (const PlaneMatch& match : view.used()) {
    if (known.empty() || polygon_contains(layout.perimeter, match.on_plane))
      known.push_back(match.on_plane);
  }
  Eigen::AlignedBox2d box;
  for (const Eigen::Vector2d& place : known) box.extend(place);
  for (int row = 0; row < places_across; ++row) {
    for (int column = 0; column < places_across; ++column) {
      // Just inside the box, whose edges are often the perimeter's.
      const Eigen::Array2d share = (Eigen::Array2d(column, row) + 0.01) / (places_across - 0.98);
      const Eigen::Vector2d place = box.min().array() + share * box.sizes().array();
      if (is_in_photo(view, place) && polygon_contains(layout.perimeter, place))
        places.push_back(place);
    }
  }
  return places.size() >= places_across ? places : known;
}

}  // namespace recto
