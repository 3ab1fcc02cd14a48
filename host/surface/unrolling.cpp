#include "host/surface/unrolling.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <utility>

#include "host/base/error.hpp"

namespace recto {
namespace {

constexpr double least_spread = 1e-6;

Fan fan_at_narrow_end(const Profile& profile) {
  const bool narrows_upwards = profile.back().radius <= profile.front().radius;
  const ProfilePoint& end = narrows_upwards ? profile.back() : profile.front();
  const ProfilePoint& next = narrows_upwards ? profile.end()[-2] : profile[1];
  const double widening = next.radius - end.radius;
  const double spread = widening / std::hypot(widening, next.height - end.height);
  if (!(spread > least_spread)) {
    throw Error("a fan needs a surface that widens from its narrow end, as a cone or a dome does",
                "Use layout = \"rectangle\".");
  }
  return {Eigen::Vector2d::Zero(), end.radius / spread, spread, narrows_upwards};
}

}  // namespace

Eigen::Vector2d place_in_fan(const Fan& fan, const Revolution& revolution,
                             const Eigen::Vector2d& unrolled) {
  const double angle_rad =
      fan.spread * (unrolled.x() - revolution.width() / 2) / revolution.widest_radius();
  const double radius =
      fan.inner_radius + (fan.opens_downwards ? revolution.height() - unrolled.y() : unrolled.y());
  const double down = fan.opens_downwards ? 1 : -1;
  return fan.apex + radius * Eigen::Vector2d(std::sin(angle_rad), down * std::cos(angle_rad));
}

Unrolling::Unrolling(Revolution revolution, UnrolledLayout layout)
    : revolution_(std::move(revolution)), size_(revolution_.width(), revolution_.height()) {
  if (layout == UnrolledLayout::rectangle) return;
  Fan& fan = fan_.emplace(fan_at_narrow_end(revolution_.shape().profile));
  // An arc reaches furthest at its ends, in its middle, or a quarter turn from there.
  const double half = revolution_.width() / 2;
  const double quarter =
      std::min(half, std::numbers::pi / 2 * revolution_.widest_radius() / fan.spread);
  Eigen::AlignedBox2d box;
  for (const double from_middle : {-half, -quarter, 0.0, quarter, half}) {
    for (const double v : {0.0, revolution_.height()})
      box.extend(place_of({half + from_middle, v}));
  }
  fan.apex = -box.min();
  size_ = box.sizes();
}

Eigen::Vector2d Unrolling::place_of(const Eigen::Vector2d& unrolled) const {
  if (fan_) return place_in_fan(*fan_, revolution_, unrolled);
  return {unrolled.x(), revolution_.height() - unrolled.y()};
}

Eigen::Vector2d Unrolling::pixel_at(const Eigen::Vector2d& place, int width_px,
                                    int height_px) const {
  return place.array() / size_.array() * Eigen::Array2d(width_px, height_px) - 0.5;
}

}  // namespace recto
