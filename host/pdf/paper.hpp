// Shapes and styles on paper, in millimetres from its top left corner, with y down.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <vector>

namespace recto {

using PaperPoint = Eigen::Vector2d;
using PaperLine = std::vector<PaperPoint>;

struct PaperBox {
  double x = 0, y = 0, width = 0, height = 0;

  [[nodiscard]] static PaperBox between(const PaperPoint& first, const PaperPoint& last) {
    return {first.x(), first.y(), last.x() - first.x(), last.y() - first.y()};
  }

  double right() const { return x + width; }
  double bottom() const { return y + height; }
  PaperPoint size() const { return {width, height}; }
  // By shares of its sides.
  PaperPoint at(double across, double down) const {
    return {x + across * width, y + down * height};
  }
  PaperLine outline() const { return {at(0, 0), at(1, 0), at(1, 1), at(0, 1)}; }
  PaperBox inset(double across, double down) const {
    return {x + across, y + down, width - 2 * across, height - 2 * down};
  }
  bool contains(const PaperPoint& point) const {
    return point.x() >= x && point.x() <= right() && point.y() >= y && point.y() <= bottom();
  }

  // Each returns a strip, and leaves the rest.
  PaperBox take_top(double mm) { return y += mm, height -= mm, PaperBox{x, y - mm, width, mm}; }
  PaperBox take_bottom(double mm) { return height -= mm, PaperBox{x, bottom(), width, mm}; }
  PaperBox take_left(double mm) { return x += mm, width -= mm, PaperBox{x - mm, y, mm, height}; }
  PaperBox take_right(double mm) { return width -= mm, PaperBox{right(), y, mm, height}; }
};

struct Ink {
  std::array<std::uint8_t, 3> srgb{};
  double opacity = 1;
};

inline constexpr Ink black_ink{}, white_ink{{255, 255, 255}};

struct Pen {
  double width_mm = 0.18;
  Ink ink;
  double dash_mm = 0;  // 0 for a solid line.
};

struct Lettering {
  double size_mm = 2.5;  // Of an em.
  bool is_bold = false;
  Ink ink;
  bool runs_up = false;
};

}  // namespace recto
