#include "host/surface/overlay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/base/memory_limit.hpp"

namespace recto {
namespace {

constexpr int most_halvings = 14;

// All that a round length and its unit can need. A pen visits (x, y) pairs of digits, with y up and
// capitals 8 high, and lifts at a space.
std::string_view glyph_of(char letter) {
  static const std::map<char, std::string_view> glyphs{{'0', "100107183847413010"},
                                                       {'1', "162820"},
                                                       {'2', "07183847450040"},
                                                       {'5', "480805354441301001"},
                                                       {'.', "2021"},
                                                       {'-', "1333"},
                                                       {'c', "451504011040"},
                                                       {'f', "48281710 0535"},
                                                       {'i', "2025 2728"},
                                                       {'k', "0008 450240"},
                                                       {'m', "0005354440 2520"},
                                                       {'n', "0005354440"},
                                                       {'s', "4515041332413000"},
                                                       {'t', "17112040 0535"},
                                                       {'u', "0501104045"}};
  const auto found = glyphs.find(letter);
  return found == glyphs.end() ? "" : found->second;
}

template <typename Sample>
void paint_over(Sample* pixel, PixelFormat format, const Eigen::Array3f& colour, float cover) {
  const float full = float(format.max_value());
  const float under = (1 - cover) * (format.has_alpha() ? pixel[format.colours()] / full : 1);
  for (int c = 0; c < format.colours(); ++c) {
    const float value = full * (format.colours() == 3 ? colour[c] : colour.mean());
    pixel[c] = Sample(std::lround((cover * value + under * pixel[c]) / (cover + under)));
  }
  if (format.has_alpha()) pixel[format.colours()] = Sample(std::lround(full * (cover + under)));
}

double letter_height_px(int width, int height) {
  return std::max(10.0, std::min(width / 80.0, height / 20.0));
}

// The pixels from `first` on, `count` of them, that lie within [low, high].
std::pair<int, int> pixel_range(double low, double high, int first, int count) {
  const auto within = [&](double at) { return int(std::clamp<double>(at, first, first + count)); };
  return {within(std::ceil(low)), within(std::floor(high) + 1)};
}

}  // namespace

void Overlay::add_lines(std::span<const Polyline> lines, const Projection& project,
                        const Eigen::Array3f& colour, double width_px) {
  GrowthWatch watch("drawing the overlay's lines");
  // Halved until it is straight in the view. What never becomes so crosses a seam.
  const std::function<void(const Eigen::Vector3d&, const Eigen::Vector3d&, int)> add =
      [&](const Eigen::Vector3d& from, const Eigen::Vector3d& to, int halvings) {
        watch.step();
        const Eigen::Vector3d middle = (from + to) / 2, start = project(from), end = project(to);
        const Eigen::Vector3d bow = project(from + (to - from) / 3) - (2 * start + end) / 3;
        if (bow.head<2>().norm() < 0.1) {
          strokes_.push_back({start, end, colour, width_px / 2});
        } else if (halvings < most_halvings && bow.allFinite()) {
          add(from, middle, halvings + 1);
          add(middle, to, halvings + 1);
        }
      };
  for (const Polyline& line : lines) {
    for (std::size_t i = 1; i < line.size(); ++i) add(line[i - 1], line[i], 0);
  }
}

std::vector<std::vector<Eigen::Vector2d>> Overlay::visible_parts(const Hiding& is_hidden) const {
  std::vector<std::vector<Eigen::Vector2d>> parts;
  for (const Stroke& stroke : strokes_) {
    // Only the share from `first` to `last` lies in the view, and a stroke may be far longer.
    const Eigen::Vector3d along = stroke.to - stroke.from;
    double first = 0, last = 1;
    for (const auto& [axis, size] : {std::pair(0, width_), {1, height_}}) {
      const double low = -0.5 - stroke.from[axis], high = low + size;
      if (along[axis] == 0) {
        if (low > 0 || high < 0) last = -1;
        continue;
      }
      first = std::max(first, std::min(low / along[axis], high / along[axis]));
      last = std::min(last, std::max(low / along[axis], high / along[axis]));
    }
    if (!(first < last)) continue;
    const int steps = 1 + int((last - first) * along.head<2>().norm());
    const auto at = [&](double step) -> Eigen::Vector3d {
      return stroke.from + std::lerp(first, last, step / steps) * along;
    };
    bool was_shown = false;
    for (int step = 0; step < steps; ++step) {
      const Eigen::Vector3d middle = at(step + 0.5);
      const bool is_shown =
          !is_hidden(int(std::lround(middle.x())), int(std::lround(middle.y())), middle.z());
      if (is_shown && !was_shown) {
        const Eigen::Vector2d start = at(step).head<2>();
        if (parts.empty() || (parts.back().back() - start).norm() > 1e-6) parts.push_back({start});
        parts.back().push_back(start);
      }
      if (is_shown) parts.back().back() = at(step + 1).head<2>();
      was_shown = is_shown;
    }
  }
  return parts;
}

bool Overlay::reaches_view() const {
  const Eigen::Vector2d size(width_, height_);
  return std::ranges::any_of(strokes_, [&](const Stroke& stroke) {
    return stroke.from.cwiseMax(stroke.to).head<2>().minCoeff() > -1 &&
           (stroke.from.cwiseMin(stroke.to).head<2>() - size).maxCoeff() < 0;
  });
}

int Overlay::scale_bar_rows(int width, int height) {
  return int(4 * letter_height_px(width, height));
}

void Overlay::add_label(const std::string& text, Eigen::Vector2d corner, double height_px) {
  const double step = height_px / 8;
  for (const char letter : text) {
    const std::string_view path = glyph_of(letter);
    const auto at = [&](std::size_t i) {
      return Eigen::Vector3d(corner.x() + step * (path[i] - '0'),
                             corner.y() - step * (path[i + 1] - '0'), NAN);
    };
    for (std::size_t i = 0; i + 3 < path.size(); i += path[i + 2] == ' ' ? 3 : 2) {
      if (path[i + 2] != ' ') strokes_.push_back({at(i), at(i + 2), {0, 0, 0}, 0.45 * step});
    }
    corner.x() += 6 * step;
  }
}

void Overlay::add_scale_bar(double pixel_size, const std::string& units) {
  const double most = width_ * pixel_size / 4;
  const int exponent = static_cast<int>(std::floor(std::log10(most)));
  const double decade = std::pow(10, exponent);
  const int leading = most >= 5 * decade ? 5 : most >= 2 * decade ? 2 : 1;
  const std::string label =
      fmt::format("{:.{}f} {}", leading * decade, std::max(0, -exponent), units);
  const double length_px = leading * decade / pixel_size;
  const double em_px = letter_height_px(width_, height_);
  const double left = 2 * em_px, y = height_ - 2 * em_px;
  const auto add_box = [&](double from, double to, double half_height, float grey) {
    strokes_.push_back(
        {{from, y, NAN}, {to, y, NAN}, Eigen::Array3f::Constant(grey), half_height, true});
  };
  add_box(left - em_px / 2, left + length_px + em_px * (1 + 0.75 * label.size()), em_px, 1);
  add_box(left, left + length_px, 0.35 * em_px, 0);
  const int parts = leading == 2 ? 4 : 5;
  for (int i = 1; i < parts; i += 2) {
    const double rim_px = i + 1 == parts ? 0.1 * em_px : 0;
    add_box(left + length_px * i / parts, left + length_px * (i + 1) / parts - rim_px, 0.25 * em_px,
            1);
  }
  add_label(label, {left + length_px + 0.7 * em_px, y + em_px / 2}, em_px);
}

void Overlay::draw(MutableImageView tile, int column, int row, const Hiding& is_hidden) const {
  for (const Stroke& stroke : strokes_) {
    const Eigen::Vector3d &from = stroke.from, along = stroke.to - from;
    const double reach = stroke.radius_px + 0.5, length = along.head<2>().norm() + 1e-12;
    const auto [top, bottom] =
        pixel_range(std::min(from.y(), stroke.to.y()) - reach,
                    std::max(from.y(), stroke.to.y()) + reach, row, tile.height);
    for (int y = top; y < bottom; ++y) {
      // Only the part of the stroke that comes within reach of this row.
      const auto x_near = [&](double side) {
        const double share = along.y() == 0 ? side : (y + side * reach - from.y()) / along.y();
        return from.x() + along.x() * std::clamp(share, 0.0, 1.0);
      };
      const auto [low, high] = std::minmax({x_near(-1), x_near(1)});
      const auto [left, right] = pixel_range(low - reach, high + reach, column, tile.width);
      for (int x = left; x < right; ++x) {
        const Eigen::Vector2d offset(x - from.x(), y - from.y());
        const double run = offset.dot(along.head<2>()) / length,
                     share = std::clamp(run / length, 0.0, 1.0);
        double cover = reach - (offset - share * along.head<2>()).norm();
        if (stroke.has_square_ends) cover = std::min({cover, run + 0.5, length - run + 0.5});
        const double depth = from.z() + share * along.z();
        if (cover <= 0 || (is_hidden && !std::isnan(depth) && is_hidden(x, y, depth))) continue;
        std::uint8_t* pixel = tile.at(x - column, y - row);
        const float clamped = float(std::min(cover, 1.0));
        if (tile.format.sample_bytes == 1) {
          paint_over(pixel, tile.format, stroke.colour, clamped);
        } else {
          paint_over(reinterpret_cast<std::uint16_t*>(pixel), tile.format, stroke.colour, clamped);
        }
      }
    }
  }
}

}  // namespace recto
