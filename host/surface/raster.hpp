// Which pixels a triangle covers. Pixel centres are at whole numbers.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "kernels/shared/pixels.hpp"

namespace recto {

using FlatTriangle = std::array<Eigen::Vector2d, 3>;

// Negative for a triangle that runs anticlockwise in an image, whose y points down.
inline double twice_area(const FlatTriangle& px) {
  const Eigen::Vector2d a = px[1] - px[0], b = px[2] - px[0];
  return a.x() * b.y() - a.y() * b.x();
}

// Keeps the part of a convex polygon where `height`, which is linear, is not negative.
template <typename Point, typename Height>
void clip_polygon(const std::vector<Point>& polygon, Height height, std::vector<Point>& kept) {
  kept.clear();
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point &from = polygon[i], &to = polygon[i + 1 < polygon.size() ? i + 1 : 0];
    const double start = height(from), end = height(to);
    if (start >= 0) kept.push_back(from);
    if (start * end < 0) kept.emplace_back(from + (to - from) * (start / (start - end)));
  }
}

// A number or a vector that is linear across a triangle with some area.
template <typename Value>
struct Ramp {
  Eigen::Vector2d anchor;
  Value at_anchor, by_x, by_y;

  Ramp(const FlatTriangle& px, const std::array<Value, 3>& values)
      : anchor(px[0]), at_anchor(values[0]) {
    const double per_area = 1 / twice_area(px);
    const Eigen::Vector2d a = (px[1] - px[0]) * per_area, b = (px[2] - px[0]) * per_area;
    by_x = (values[1] - values[0]) * b.y() - (values[2] - values[0]) * a.y();
    by_y = (values[2] - values[0]) * a.x() - (values[1] - values[0]) * b.x();
  }

  Value at(double x, double y) const {
    return at_anchor + by_x * (x - anchor.x()) + by_y * (y - anchor.y());
  }
};

// Calls visit(row, first, last) with the covered columns from `first` up to, but not including,
// `last`. Two triangles compute their common edge alike, so no pixel falls between them.
template <typename Visit>
void for_each_span(FlatTriangle px, const Rect& clip, Visit visit) {
  std::ranges::sort(px, {}, [](const Eigen::Vector2d& corner) { return corner.y(); });
  const auto first_after = [](double value, int low, int high) {
    return int(std::ceil(std::clamp<double>(value, low, high)));
  };
  const int end = first_after(px[2].y(), clip.y, clip.bottom());
  for (int row = first_after(px[0].y(), clip.y, clip.bottom()); row < end; ++row) {
    const auto crossing = [&](const Eigen::Vector2d& top, const Eigen::Vector2d& bottom) {
      const double x = top.x() + (row - top.y()) * (bottom.x() - top.x()) / (bottom.y() - top.y());
      return first_after(x, clip.x, clip.right());
    };
    const int on_long_edge = crossing(px[0], px[2]);
    const int on_other = row < px[1].y() ? crossing(px[0], px[1]) : crossing(px[1], px[2]);
    visit(row, std::min(on_long_edge, on_other), std::max(on_long_edge, on_other));
  }
}

}  // namespace recto
