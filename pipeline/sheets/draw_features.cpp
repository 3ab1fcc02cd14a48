#include <algorithm>
#include <cmath>
#include <numbers>

#include "host/base/stop.hpp"
#include "pipeline/mapping/feature_texts.hpp"
#include "pipeline/sheets/drawing.hpp"

namespace recto {
namespace {

using Shape = MappedFeature::Shape;

constexpr Ink casing_ink{white_ink.srgb, 0.75};  // Keeps any colour clear of any stone.

PaperLine circle_at(const PaperPoint& centre, double radius) {
  constexpr int corners = 24;
  PaperLine ring;
  for (int i = 0; i < corners; ++i) {
    const double angle = 2 * std::numbers::pi * i / corners;
    ring.emplace_back(centre + radius * PaperPoint(std::cos(angle), std::sin(angle)));
  }
  return ring;
}

void draw_shape(Canvas& canvas, Shape shape, const ClassColour& colour,
                std::span<const PaperLine> rings, double zoom) {
  if (shape == Shape::area) canvas.fill_rings(rings, {colour, 0.3});
  for (const PaperLine& ring : rings) {
    if (shape == Shape::pin) {
      canvas.fill(circle_at(ring.at(0), 1.15 * zoom), white_ink);
      canvas.fill(circle_at(ring.at(0), 0.9 * zoom), {colour});
      continue;
    }
    const auto stroke = shape == Shape::area ? &Canvas::stroke_around : &Canvas::stroke;
    const double width = (shape == Shape::area ? 0.3 : 0.4) * zoom;
    (canvas.*stroke)(ring, {width + 0.25, casing_ink});
    (canvas.*stroke)(ring, {width, {colour}});
  }
}

// A measured line ends as a dimension does.
void draw_end_ticks(Canvas& canvas, const PaperLine& line, const ClassColour& colour, double zoom) {
  if (line.size() < 2) return;
  for (const auto& [end, next] : {std::pair(line[0], line[1]), {line.back(), line.end()[-2]}}) {
    const PaperPoint along = (end - next).normalized();
    const PaperPoint tick = 1.1 * zoom * PaperPoint(-along.y(), along.x());
    const PaperLine across{end - tick, end + tick};
    draw_shape(canvas, Shape::line, colour, {&across, 1}, 0.7 * zoom);
  }
}

// Finds labels a place near what they name, within the drawing and clear of each other.
class LabelPlaces {
 public:
  explicit LabelPlaces(const PaperBox& box) : box_(box) {
    is_taken_.setConstant(int(box.width) + 2, int(box.height) + 2, false);
  }

  void reserve(const PaperBox& box) { cells_of(box).setConstant(true); }

  std::optional<PaperBox> take(const PaperPoint& near, const PaperPoint& size, bool may_cover) {
    if ((size.array() > box_.size().array()).any()) return std::nullopt;
    static const PaperLine ways{{1, -1}, {0, -1}, {1, 0},   {0, 1},
                                {-1, 0}, {1, 1},  {-1, -1}, {-1, 1}};
    for (const double gap : {-1.0, 2.0, 6.0, 12.0, 20.0}) {
      for (const PaperPoint& way : std::span(ways).first(gap >= 0    ? ways.size()
                                                         : may_cover ? 1
                                                                     : 0)) {
        PaperPoint corner = near - size / 2;
        if (gap >= 0) corner += way.cwiseProduct(size / 2) + gap * way.normalized();
        corner = corner.cwiseMax(box_.at(0, 0)).cwiseMin(box_.at(1, 1) - size);
        const PaperBox label = PaperBox::between(corner, corner + size);
        if (cells_of(label).any()) continue;
        reserve(label);
        return label;
      }
    }
    return std::nullopt;
  }

 private:
  using Cells = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;  // Of a millimetre.

  Eigen::Block<Cells> cells_of(const PaperBox& box) {
    const auto cell = [&](const PaperPoint& point) -> Eigen::Vector2i {
      return (point - box_.at(0, 0)).cwiseMax(0).cwiseMin(box_.size()).cast<int>();
    };
    const Eigen::Vector2i first = cell(box.at(0, 0)), more = cell(box.at(1, 1)) - first;
    return is_taken_.block(first.x(), first.y(), more.x() + 1, more.y() + 1);
  }

  PaperBox box_;
  Cells is_taken_;
};

class FeatureDrawer {
 public:
  FeatureDrawer(Canvas& canvas, const SheetDrawing& drawing, const SheetPage& page)
      : canvas_(canvas), drawing_(drawing), page_(page), places_(page.box) {}

  void draw(const ShownFeature& shown) {
    std::vector<PaperLine> rings;
    PixelBox bounds;
    for (const PixelLine& ring : shown.rings) {
      PaperLine& line = rings.emplace_back();
      for (const Eigen::Vector2d& px : ring) {
        if (!px.allFinite()) return;
        bounds.extend(px);
        // Cairo's coordinates end at a few kilometres of paper.
        line.emplace_back(on_paper(px).cwiseMax(-1e6).cwiseMin(1e6));
      }
    }
    if (bounds.isEmpty() || !bounds.intersects(page_.area)) return;
    const Shape shape = shown.feature.shape;
    if (shown.crosses_seam) return draw_beside_seam(shown);
    draw_shape(canvas_, shape, shown.colour, rings, zoom_);
    if (shape == Shape::line && shown.feature.class_name.empty())
      draw_end_ticks(canvas_, rings[0], shown.colour, zoom_);
    if (shape == Shape::pin)
      places_.reserve(PaperBox::between(rings[0][0], rings[0][0]).inset(-0.5, -0.5));
  }

  // False if there is no room.
  bool label(const ShownFeature& shown) {
    const PaperPoint near = on_paper(shown.label_px);
    if (!page_.box.contains(near)) return true;
    const std::string text = label_of(shown, drawing_.units);
    if (text.empty()) return true;
    const Lettering lettering{2.1 * zoom_};
    const double widest = std::min(45 * zoom_, page_.box.width - 3);
    const PaperPoint padding(0.7 * zoom_, 0.25 * zoom_);
    const PaperPoint size = (canvas_.text_size(text, lettering, widest) + PaperPoint(0.05, 0))
                                .cwiseMin(PaperPoint(widest, 12 * zoom_));
    const std::optional<PaperBox> box =
        places_.take(near, size + 2 * padding, is_roomy(shown, size));
    if (!box) return false;
    canvas_.stroke({near, near.cwiseMax(box->at(0, 0)).cwiseMin(box->at(1, 1))},
                   {0.18, {shown.colour}});
    canvas_.fill(box->outline(), {white_ink.srgb, 0.88});
    canvas_.stroke_around(box->outline(), {0.13, {shown.colour}});
    canvas_.text_in(box->inset(padding.x(), padding.y()), text, lettering);
    return true;
  }

 private:
  PaperPoint on_paper(const Eigen::Vector2d& px) const {
    return page_.on_paper(Eigen::Vector2d(px.array() + 0.5));
  }

  // Whether a label on top of it would leave most of it to be seen.
  bool is_roomy(const ShownFeature& shown, const PaperPoint& label) const {
    const double area_mm = shown.extent.area.value_or(0) * std::pow(drawing_.mm_per_unit, 2);
    return area_mm > 6 * label.prod();
  }

  // Without the edges that would jump from one end of the image to the other.
  void draw_beside_seam(const ShownFeature& shown) {
    const std::size_t closing = shown.feature.shape == Shape::area ? 1 : 0;
    for (const PixelLine& ring : shown.rings) {
      for (std::size_t i = 0; i + 1 < ring.size() + closing; ++i) {
        const Eigen::Vector2d &from = ring[i], &to = ring[(i + 1) % ring.size()];
        const PaperLine edge{on_paper(from), on_paper(to)};
        if (std::abs(to.x() - from.x()) < drawing_.seam_px / 2)
          draw_shape(canvas_, Shape::line, shown.colour, {&edge, 1}, zoom_);
      }
    }
  }

  Canvas& canvas_;
  const SheetDrawing& drawing_;
  const SheetPage& page_;
  double zoom_ = drawing_.layout.frame.zoom;
  LabelPlaces places_;
};

}  // namespace

int draw_features(Canvas& canvas, const SheetDrawing& drawing, const SheetPage& page) {
  FeatureDrawer drawer(canvas, drawing, page);
  int unlabelled = 0;
  canvas.within(page.box, [&] {
    for (const Shape shape : {Shape::area, Shape::line, Shape::pin}) {
      for (const ShownFeature& shown : drawing.mapping.features) {
        if (shown.feature.shape == shape) drawer.draw(shown);
      }
    }
    // A measurement is nothing without its label, so it chooses first.
    for (const bool is_measurement : {true, false}) {
      for (const ShownFeature& shown : drawing.mapping.features) {
        throw_if_stopped();
        if (shown.feature.class_name.empty() == is_measurement && !drawer.label(shown))
          ++unlabelled;
      }
    }
  });
  return unlabelled;
}

void draw_symbol(Canvas& canvas, Shape shape, const ClassColour& colour, const PaperBox& box,
                 double zoom) {
  const PaperLine line = shape == Shape::area   ? box.outline()
                         : shape == Shape::line ? PaperLine{box.at(0, 0.8), box.at(0.35, 0.3),
                                                            box.at(0.6, 0.7), box.at(1, 0.2)}
                                                : PaperLine{box.at(0.5, 0.5)};
  draw_shape(canvas, shape, colour, {&line, 1}, zoom);
}

}  // namespace recto
