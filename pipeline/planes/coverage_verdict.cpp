
#include <fmt/core.h>

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "pipeline/planes/attitude_verdict.hpp"
#include "pipeline/planes/fit_verdict.hpp"
#include "pipeline/planes/view_accuracy.hpp"

namespace recto {
namespace {

using Warning = std::optional<std::string>;

constexpr double most_error_growth = 10;
constexpr double most_lens_reach = 1.3;
constexpr double most_foreshortening = 8;  // A view 7 degrees above the plane.

Warning weak_marks(const SurfaceView& view, std::span<const Eigen::Vector2d> places) {
  double growth = 0;
  for (const Eigen::Vector2d& place : places) {
    growth = std::max(growth, std::sqrt(view.homography().cofactor_at(place).trace() / 2));
  }
  if (growth <= most_error_growth) return std::nullopt;
  return fmt::format(
      "the marks are bunched or nearly on one line: an error of 1 px in them grows to {:.0f} px at "
      "the edge of the image. Mark points nearer the perimeter, or set a smaller one.",
      growth);
}

Warning lens_overreach(const SurfaceView& view, std::span<const Eigen::Vector2d> places) {
  const LensEstimate* estimate = view.fit.lens_estimate.get();
  if (estimate == nullptr || estimate->model == LensModel::none) return std::nullopt;
  double radius = 0;
  for (const Eigen::Vector2d& place : places) {
    radius = std::max(radius, view.mapping().project(place).normalised.norm());
  }
  if (radius <= most_lens_reach * estimate->reach) return std::nullopt;
  return fmt::format(
      "the estimated lens is extrapolated: the image reaches {:.1f} times as far from the photo's "
      "centre as any mark. Mark points nearer the photo's edges, or give the lens in a file.",
      radius / estimate->reach);
}

Warning grazing_view(const SurfaceView& view) {
  // For the ratio q of a 2 x 2 matrix's singular values, `mean` is (q + 1 / q) / 2.
  const Eigen::Matrix2d jacobian = jacobian_amid_marks(view);
  const double mean = std::max(1.0, jacobian.squaredNorm() / std::abs(2 * jacobian.determinant()));
  const double ratio = mean + std::sqrt(mean * mean - 1);
  if (ratio <= most_foreshortening) return std::nullopt;
  return fmt::format(
      "the photo sees the plane nearly edge-on, squeezed {:.0f} times, so detail is smeared and "
      "any relief is far out of place. A photo that faces the plane does better.",
      ratio);
}

Warning other_side(const SurfaceView& view, const SurfaceLayout& layout) {
  const int alike = view.sees_front() ? layout.front_views : layout.back_views;
  const int others = layout.front_views + layout.back_views - alike;
  if (alike > others) return std::nullopt;
  return "by its marks, this photo sees the surface from the other side than the other photos do. "
         "If that cannot be, the photo is mirrored, x and y are swapped in its marks, or two ids "
         "are.";
}

Warning box_past_horizon(const SurfaceView& view, const SurfaceLayout& layout) {
  const auto is_in_front = [&](const Eigen::Vector2d& corner) {
    return view.mapping().project(corner).in_front;
  };
  if (view.surface->settings.mosaic || std::ranges::all_of(layout.perimeter, is_in_front))
    return std::nullopt;
  return "the box of the surface's points crosses this photo's horizon. The part behind the camera "
         "stays empty; set `perimeter` to leave it out.";
}

}  // namespace

std::optional<std::string> horizon_failure(const SurfaceView& view, const SurfaceLayout& layout,
                                           const Survey& survey) {
  std::vector<int> behind;
  for (std::size_t i = 0; i < view.surface->perimeter.size(); ++i) {
    if (view.mapping().project(layout.perimeter[i]).in_front) continue;
    behind.push_back(view.surface->perimeter[i]);
  }
  if (behind.empty()) return std::nullopt;
  return cannot_fit(
      view, fmt::format("Its perimeter crosses the photo's horizon: {} would be behind the camera. "
                        "Check the coordinates and the marks, or give this photo a surface with a "
                        "smaller perimeter.",
                        survey.names(behind)));
}

std::vector<std::string> coverage_warnings(const SurfaceView& view, const SurfaceLayout& layout) {
  const std::vector<Eigen::Vector2d> places = outposts(view, layout);
  std::vector<std::string> warnings;
  for (const Warning& warning :
       {other_side(view, layout), fallen_view_warning(view), box_past_horizon(view, layout),
        weak_marks(view, places), lens_overreach(view, places), grazing_view(view)}) {
    if (warning) warnings.push_back(*warning);
  }
  return warnings;
}

}  // namespace recto
