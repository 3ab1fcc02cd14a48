#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/sheets/drawing.hpp"

namespace recto {
namespace {

struct GridCrossing {
  PaperPoint point;
  int side;  // Top, right, bottom or left, as in PaperBox::outline().
};

const std::array<PaperPoint, 4> outward{{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};

class GridDrawer {
 public:
  GridDrawer(Canvas& canvas, const SheetDrawing& drawing, const SheetPage& page)
      : canvas_(canvas), drawing_(drawing), page_(page), frame_(drawing.layout.frame) {}

  void draw(const GridAxis& axis) {
    const PaperLine corners = page_.box.outline();
    std::array<double, 4> values{};
    for (int i = 0; i < 4; ++i) {
      const PaperPoint share = (corners[i] - corners[0]).cwiseQuotient(page_.box.size());
      values[i] = axis.at(page_.area.min() + share.cwiseProduct(page_.area.sizes()));
    }
    const double step = drawing_.grid_step;
    const auto [low, high] = std::ranges::minmax(values);
    const auto text_of = [&](double value) {
      return (axis.is_height && value > step / 2 ? "+" : axis.prefix) +
             coordinate_text(value, step, axis.is_height && drawing_.units == "m" ? 2 : 0);
    };
    const double longest_mm = std::max(canvas_.text_size(text_of(low), frame_.small()).x(),
                                       canvas_.text_size(text_of(high), frame_.small()).x());
    const bool runs_up = !axis.prefix.empty() || longest_mm > 12.5 * frame_.zoom;
    for (double index = std::ceil(low / step); index * step <= high; ++index) {
      const double value = index * step;
      std::vector<GridCrossing> ends;
      for (int side = 0; side < 4; ++side) {
        const double from = values[side], to = values[(side + 1) % 4];
        if ((from < value) == (to < value)) continue;
        const double share = (value - from) / (to - from);
        ends.push_back({corners[side] + share * (corners[(side + 1) % 4] - corners[side]), side});
      }
      if (ends.size() != 2) continue;
      // The first shows on dark stone, and the second on light.
      for (const Pen& pen : {Pen{0.25, {white_ink.srgb, 0.25}}, Pen{0.1, {black_ink.srgb, 0.4}}})
        canvas_.stroke({ends[0].point, ends[1].point}, pen);
      for (const GridCrossing& end : ends) label(end, text_of(value), runs_up, axis.is_height);
    }
  }

 private:
  void label(const GridCrossing& end, const std::string& text, bool runs_up, bool is_height) {
    const double zoom = frame_.zoom;
    const PaperPoint& out = outward[end.side];
    const bool is_beside = end.side % 2 == 1;
    Lettering lettering = frame_.small();
    lettering.runs_up = is_beside && runs_up;
    const bool is_across = is_beside && !runs_up;

    const PaperPoint size = canvas_.text_size(text, lettering);
    const double along = end.point[is_beside ? 1 : 0];
    const double reach = (is_across ? size.y() + 3 * zoom : size.x() + 1.5 * zoom) / 2;
    auto& taken = taken_[end.side];
    if (std::ranges::any_of(taken, [&](const auto& other) {
          return std::abs(other.first - along) < other.second + reach;
        })) {
      return;
    }
    taken.emplace_back(along, reach);
    canvas_.stroke({end.point, end.point + 1.2 * zoom * out}, frame_.thin());
    if (is_across && is_height) return draw_level(end.point, out.x(), text);
    const double far_side = out.sum() < 0 ? 1 : 0;
    canvas_.text_at(end.point + 1.7 * zoom * out, text, lettering,
                    is_across ? PaperPoint(far_side, 0.5) : PaperPoint(0.5, far_side));
  }

  // The draughtsman's mark: a triangle that stands on the level, under its height.
  void draw_level(const PaperPoint& end, double way, const std::string& text) {
    const double zoom = frame_.zoom;
    const PaperPoint tip = end + PaperPoint(3 * way * zoom, 0);
    const PaperPoint side(zoom, 0), top(0, -1.6 * zoom);
    canvas_.stroke({end, tip + 2 * way * side}, frame_.thin());
    canvas_.fill({tip, tip + top - side, tip + top + side}, black_ink);
    canvas_.text_at(end + PaperPoint(1.5 * way * zoom, 0) + top, text, frame_.small(),
                    {way < 0 ? 1 : 0, 1});
  }

  Canvas& canvas_;
  const SheetDrawing& drawing_;
  const SheetPage& page_;
  const PageFrame& frame_;
  // For each side, the middles of its labels and how far they reach.
  std::array<std::vector<std::pair<double, double>>, 4> taken_;
};

}  // namespace

void draw_grid(Canvas& canvas, const SheetDrawing& drawing, const SheetPage& page) {
  GridDrawer drawer(canvas, drawing, page);
  for (const GridAxis& axis : drawing.grid.axes) drawer.draw(axis);
  canvas.stroke_around(page.box.outline(), {0.25});
}

void draw_overlaps(Canvas& canvas, const SheetDrawing& drawing, const SheetPage& page) {
  constexpr Ink overlap_ink{{20, 80, 170}};
  const Pagination& layout = drawing.layout;
  const PaperLine corners = page.box.outline();
  for (int side = 0; side < 4; ++side) {
    const PaperPoint& out = outward[side];
    const int neighbour = layout.number_at(page.row + int(out.y()), page.column + int(out.x()));
    if (neighbour == 0) continue;
    const PaperPoint &from = corners[side], &to = corners[(side + 1) % 4];
    const PaperLine line{from - layout.overlap_mm * out, to - layout.overlap_mm * out};
    canvas.stroke(line, {0.55, {white_ink.srgb, 0.7}, 3});
    canvas.stroke(line, {0.3, overlap_ink, 3});

    Lettering lettering = layout.frame.small(true);
    lettering.ink = overlap_ink;
    lettering.runs_up = side % 2 == 1;
    const double beyond_labels = (lettering.runs_up ? 14.2 : 6.6) * layout.frame.zoom;
    canvas.text_at((from + to) / 2 + beyond_labels * out,
                   fmt::format("Continued on sheet {}", neighbour), lettering, {0.5, 0.5});
  }
}

}  // namespace recto
