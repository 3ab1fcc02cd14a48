#include "host/markers/misfit/view_pair.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <array>

#include "host/base/stop.hpp"
#include "host/geometry/statistics.hpp"
#include "host/markers/unlabelled/neighbour_search.hpp"

namespace recto {
namespace {

constexpr std::size_t most_seeds = 24;

Eigen::Vector3d direction_of(const ViewRay& ray) { return {ray.u, ray.v, 1}; }

// What one pixel of residual adds to second' * fundamental * first.
double product_per_px(const Eigen::Matrix3d& fundamental, const Eigen::Vector3d& first,
                      double first_pixel_area, const Eigen::Vector3d& second,
                      double second_pixel_area) {
  return std::sqrt((fundamental.topRows<2>() * first).squaredNorm() * second_pixel_area +
                   (second.transpose() * fundamental.leftCols<2>()).squaredNorm() *
                       first_pixel_area);
}

// Calls `visit` with some rays of `one`, each with its partner and their residual.
template <typename Visit>
void pair_rays(const Eigen::Matrix3d& fundamental, std::span<const ViewRay> one,
               std::span<const ViewRay> other, double offset_px, Visit visit) {
  for (std::size_t at = 0; at < one.size(); at += (one.size() - 1) / most_seeds + 1) {
    const auto partners = std::ranges::equal_range(other, one[at].marker, {}, &ViewRay::marker);
    if (partners.empty()) continue;
    const Eigen::Vector3d seed = direction_of(one[at]), line = fundamental * seed;
    const ViewRay* nearest = &partners.front();
    // The scale of a residual changes little along a line, so a second look settles the choice.
    for (int look = 0; look < (offset_px == 0 ? 1 : 2) && partners.size() > 1; ++look) {
      const double wanted = offset_px * product_per_px(fundamental, seed, one[at].pixel_area,
                                                       direction_of(*nearest), nearest->pixel_area);
      const double offset = line[2] - wanted;
      double least = HUGE_VAL;
      for (const ViewRay& ray : partners) {
        const double miss = std::abs(line[0] * ray.u + line[1] * ray.v + offset);
        if (miss < least) [[unlikely]]
          least = miss, nearest = &ray;
      }
    }
    const double residual_px = signed_residual_px(fundamental, one[at], *nearest) - offset_px;
    if (std::isfinite(residual_px)) visit(one[at], *nearest, residual_px);
  }
}

double log_quantile(std::span<double> residuals_px, double share) {
  constexpr double least_px = 0.02;
  if (residuals_px.empty()) return NAN;
  for (double& residual_px : residuals_px) residual_px = std::abs(residual_px);
  return std::log(quantile_of(residuals_px, share) + least_px);
}

}  // namespace

double signed_residual_px(const Eigen::Matrix3d& fundamental, const ViewRay& first,
                          const ViewRay& second) {
  return signed_residual_px(fundamental, direction_of(first), first.pixel_area,
                            direction_of(second), second.pixel_area);
}

double signed_residual_px(const Eigen::Matrix3d& fundamental, const Eigen::Vector3d& first,
                          double first_pixel_area, const Eigen::Vector3d& second,
                          double second_pixel_area) {
  return second.dot(fundamental * first) /
         product_per_px(fundamental, first, first_pixel_area, second, second_pixel_area);
}

CameraViews::CameraViews(const Footage& footage, const Rig& rig, int filed_under,
                         CameraReading reading)
    : footage_(&footage),
      filed_under_(filed_under),
      reading_(reading),
      camera_(&rig.cameras[reading.camera]),
      read_from_given_(
          image_from_video(reading.layout, footage.cameras[filed_under]) *
          image_from_video(footage.layouts[filed_under], footage.cameras[filed_under]).inverse()) {
  for (const std::int64_t frame : footage.anchors) at_anchors_.push_back(read(frame));
}

double CameraViews::diagonal_px() const {
  constexpr double smallest_px = 800, largest_px = 5000;
  const Camera& calibrated = footage_->cameras[reading_.camera];
  if (calibrated.width_px > 0) return std::hypot(calibrated.width_px, calibrated.height_px);
  double sum_px = 0, count = 0;
  for (const RayView& view : at_anchors_) {
    for (const ViewRay& ray : view) sum_px += std::hypot(ray.x_px, ray.y_px), ++count;
  }
  return std::clamp(2 * sum_px / std::max(count, 1.0), smallest_px, largest_px);
}

ViewRay CameraViews::ray_of(const MarkedDot& dot) const {
  const Eigen::Vector3d pixel = read_from_given_ * Eigen::Vector3d(dot.x_px, dot.y_px, 1);
  Lens<double> lens = camera_->lens;
  Undistorted<double> ray = from_pixel(lens, pixel.x(), pixel.y());
  if (!ray.converged) {
    // A wrong reading must not gain by losing its worst dots.
    lens = {.fx = lens.fx, .fy = lens.fy, .cx = lens.cx, .cy = lens.cy};
    ray = from_pixel(lens, pixel.x(), pixel.y());
  }
  const MappedPoint<double> at = to_pixel(lens, ray.u, ray.v);
  // Shrinking an image would lessen any residual, so that is measured in the pixels as they were.
  const double shrinking = std::min(std::abs(read_from_given_.determinant()), 1.0);
  const double pixel_area = shrinking / std::abs(at.x_by_u * at.y_by_v - at.x_by_v * at.y_by_u);
  return {dot.marker,   float(pixel.x()), float(pixel.y()),
          float(ray.u), float(ray.v),     float(pixel_area)};
}

RayView CameraViews::read(std::int64_t frame) const {
  throw_if_stopped();
  RayView view;
  for (const MarkedDot& dot : footage_->dots_at(filed_under_, frame)) view.push_back(ray_of(dot));
  std::ranges::sort(view, {},
                    [](const ViewRay& ray) { return std::tuple(ray.marker, ray.y_px, ray.x_px); });
  return view;
}

const RayView& CameraViews::whole_frame(std::int64_t frame) const {
  constexpr std::size_t most_kept_rays = 100'000, rays_of_overhead = 4;
  if (const auto kept = frames_.find(frame); kept != frames_.end()) return kept->second;
  if (kept_rays_ > most_kept_rays) forget_frames();
  const RayView& view = frames_[frame] = read(frame);
  kept_rays_ += view.size() + rays_of_overhead;
  return view;
}

const RayView& CameraViews::at(std::int64_t frame, double lag) const {
  constexpr double longest_lag = 1e15, least_part = 0.01;
  const double whole = std::floor(std::clamp(lag, -longest_lag, longest_lag) + least_part);
  const auto part = float(lag - whole);
  if (part < least_part) return whole_frame(frame + std::int64_t(whole));
  const RayView before = whole_frame(frame + std::int64_t(whole));
  const RayView& after = whole_frame(frame + std::int64_t(whole) + 1);
  between_.clear();
  for (ViewRay ray : before) {
    const auto same = std::ranges::equal_range(after, ray.marker, {}, &ViewRay::marker);
    if (same.empty()) continue;
    const ViewRay& next = *std::ranges::min_element(same, {}, [&](const ViewRay& other) {
      return std::abs(other.x_px - ray.x_px) + std::abs(other.y_px - ray.y_px);
    });
    ray.u += part * (next.u - ray.u), ray.v += part * (next.v - ray.v);
    between_.push_back(ray);
  }
  return between_;
}

double typical_px(std::span<const double> residuals, Half half) {
  double sum = 0, count = 0;
  for (std::size_t anchor = 0; anchor < residuals.size(); ++anchor) {
    if (is_in(half, anchor) && !std::isnan(residuals[anchor])) sum += residuals[anchor], ++count;
  }
  return count > 0 ? std::exp(sum / count) : NAN;
}

double log_median(std::span<double> residuals_px) { return log_quantile(residuals_px, 0.5); }

ViewPair::ViewPair(const CameraViews& one, const CameraViews& other) : first(one), second(other) {
  const FundamentalMatrix matrix = fundamental_matrix(one.camera(), other.camera());
  fundamental = Eigen::Matrix3f::Map(matrix.at).transpose().cast<double>();
}

double ViewPair::plausible_px() const {
  return plausible_residual_share * (first.diagonal_px() + second.diagonal_px()) / 2;
}

double ViewPair::log_residual(std::span<const ViewRay> one, std::span<const ViewRay> other,
                              double offset_px) const {
  std::array<double, most_seeds> residuals_px{};
  std::size_t count = 0;
  pair_rays(fundamental, one, other, offset_px,
            [&](const ViewRay&, const ViewRay&, double residual_px) {
              residuals_px[count++] = residual_px;
            });
  // Many unlabelled dots have no partner.
  return log_quantile({residuals_px.data(), count}, footage().is_labelled ? 0.5 : 0.35);
}

LogResiduals ViewPair::log_residuals(double offset_px) const {
  throw_if_stopped();
  LogResiduals residuals;
  for (std::size_t anchor = 0; anchor < anchor_count(); ++anchor) {
    residuals.push_back(log_residual(first.at_anchor(anchor), second.at_anchor(anchor), offset_px));
  }
  return residuals;
}

std::vector<RayMatch> ViewPair::matches(double offset_px) const {
  std::vector<RayMatch> found;
  for (std::size_t anchor = 0; anchor < anchor_count(); ++anchor) {
    pair_rays(fundamental, first.at_anchor(anchor), second.at_anchor(anchor), offset_px,
              [&](const ViewRay& one, const ViewRay& other, double) {
                found.push_back({one, other, anchor});
              });
  }
  return found;
}

}  // namespace recto
