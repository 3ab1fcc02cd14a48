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

// The first whole number from `value` on, but from `low` to `high`.
inline int first_whole_from(double value, int low, int high) {
  const double bounded = std::min<double>(high, std::max<double>(low, value));
  const int whole = int(bounded);
  return whole + (whole < bounded ? 1 : 0);
}

// Calls visit(row, first, last) with the covered columns from `first` up to, but not including,
// `last`. Two triangles compute their common edge alike, so no pixel falls between them. The rows
// are the clip's first and every `row_step`th after it.
template <typename Visit>
void for_each_span(const FlatTriangle& corners, const Rect& clip, Visit visit, int row_step = 1) {
  // From the top down. A sort's branches would cost a small triangle more than its pixels.
  const int a = corners[1].y() < corners[0].y(), b = corners[2].y() < corners[0].y();
  const int c = corners[2].y() < corners[1].y();
  FlatTriangle px = corners;
  px[a + b] = corners[0];
  px[1 - a + c] = corners[1];
  px[2 - b - c] = corners[2];
  int row = first_whole_from(px[0].y(), clip.y, clip.bottom());
  if (row_step > 1) row = clip.y + rounded_up(row - clip.y, row_step);
  const auto span_at = [&](int y) {
    const auto crossing = [&](const Eigen::Vector2d& top, const Eigen::Vector2d& bottom) {
      const double x = top.x() + (y - top.y()) * (bottom.x() - top.x()) / (bottom.y() - top.y());
      return first_whole_from(x, clip.x, clip.right());
    };
    const int upper = y < px[1].y() ? 0 : 1;
    const int on_long_edge = crossing(px[0], px[2]), on_other = crossing(px[upper], px[upper + 1]);
    return std::array{std::min(on_long_edge, on_other), std::max(on_long_edge, on_other)};
  };
  // Several spans are found before any is visited, so that no visit waits for a division.
  constexpr int at_once = 16;
  std::array<std::array<int, 2>, at_once> spans;
  for (const int end = first_whole_from(px[2].y(), clip.y, clip.bottom()); row < end;) {
    int count = 0;
    for (int y = row; y < end && count < at_once; y += row_step) spans[count++] = span_at(y);
    for (int i = 0; i < count; ++i, row += row_step) visit(row, spans[i][0], spans[i][1]);
  }
}

}  // namespace recto
