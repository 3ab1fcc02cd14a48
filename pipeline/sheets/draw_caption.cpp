#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/sheets/drawing.hpp"

namespace recto {
namespace {

// Five parts, of which the first is divided again.
void draw_scale_bar(Canvas& canvas, const SheetDrawing& drawing, const PaperBox& room) {
  const PageFrame& frame = drawing.layout.frame;
  const double most_mm = std::min(room.width - 10 * frame.zoom, 130 * frame.zoom);
  const double longest = most_mm / 5 / drawing.mm_per_unit;
  double step = round_step(longest / 2.5);
  if (round_step(step * 1.1) <= longest) step = round_step(step * 1.1);
  const double part_mm = step * drawing.mm_per_unit, thickness = 1.5 * frame.zoom;
  const PaperBox bar{room.x, room.bottom() - thickness - 3.4 * frame.zoom, 5 * part_mm, thickness};
  for (int i = 0; i < 5; i += 2) {
    canvas.fill(PaperBox{bar.x + i * part_mm / 5, bar.y, part_mm / 5, thickness}.outline(),
                black_ink);
    if (i > 0)
      canvas.fill(PaperBox{bar.x + i * part_mm, bar.y, part_mm, thickness}.outline(), black_ink);
  }
  canvas.stroke_around(bar.outline(), frame.thin());
  for (int i = 0; i <= 5; ++i) {
    const PaperPoint place = bar.at(i / 5.0, 1) + PaperPoint(0, 0.6 * frame.zoom);
    const std::string text = i == 0 ? "0" : coordinate_text(i * step, step);
    canvas.text_at(place, text, frame.small(), {0.5, 0});
    if (i < 5) continue;
    const double beyond = canvas.text_size(text, frame.small()).x() / 2 + 1.2 * frame.zoom;
    canvas.text_at(place + PaperPoint(beyond, 0), unit_symbol(drawing.units), frame.small());
  }
}

void draw_north_arrow(Canvas& canvas, const PageFrame& frame, const PaperPoint& north,
                      const PaperPoint& centre) {
  const PaperPoint ahead = 4.6 * frame.zoom * north,
                   aside = 0.42 * PaperPoint(-ahead.y(), ahead.x());
  const PaperPoint tip = centre + ahead, notch = centre - 0.5 * ahead, tail = centre - ahead;
  canvas.fill({tip, tail - aside, notch}, black_ink);
  canvas.stroke_around({tip, tail - aside, notch, tail + aside}, frame.thin());
  canvas.text_at(centre + 1.45 * ahead, "N", {3 * frame.zoom, true}, {0.5, 0.5});
}

// Takes what it needs off the right of the room.
void draw_key_plan(Canvas& canvas, const SheetDrawing& drawing, const SheetPage& shown,
                   PaperBox& room) {
  const Pagination& layout = drawing.layout;
  SheetPage key;
  for (const SheetPage& page : layout.pages) key.area.extend(page.area);
  const PaperPoint shape =
      key.area.sizes().cwiseQuotient(shown.area.sizes()).cwiseProduct(shown.box.size());
  const PaperPoint size = shape * std::min(0.36 * room.width / shape.x(), room.height / shape.y());
  key.box = PaperBox::between(room.at(1, 1) - size, room.at(1, 1));
  drawing.picture->draw_key(canvas, key);
  canvas.fill(key.box.outline(), {white_ink.srgb, 0.55});
  for (const SheetPage& page : layout.pages)
    canvas.stroke_around(key.on_paper(page.area).outline(), {0.1, {{90, 90, 90}}});
  canvas.fill(key.on_paper(shown.area).outline(), {caution_ink.srgb, 0.2});
  canvas.stroke_around(key.on_paper(shown.area).outline(), {0.35, caution_ink});
  const PaperPoint page_size = key.on_paper(shown.area).size();
  const double digits_mm =
      std::min({2.3 * layout.frame.zoom, 0.45 * page_size.x(), 0.7 * page_size.y()});
  for (std::size_t i = 0; i < layout.pages.size() && digits_mm > 1.2; ++i) {
    canvas.text_at(key.on_paper(layout.pages[i].area).at(0.5, 0.5), std::to_string(i + 1),
                   {digits_mm, true}, {0.5, 0.5});
  }
  Lettering heading = layout.frame.heading();
  heading.runs_up = true;
  canvas.text_at(key.box.at(0, 1) - PaperPoint(0.8, 0), "KEY PLAN", heading, {0, 1});
  room.take_right(size.x() + 7 * layout.frame.zoom);
}

}  // namespace

void draw_caption(Canvas& canvas, const SheetDrawing& drawing, const SheetPage& page) {
  const PageFrame& frame = drawing.layout.frame;
  PaperBox room = frame.caption;
  if (drawing.layout.pages.size() > 1) draw_key_plan(canvas, drawing, page, room);
  if (const auto& north = drawing.grid.north) {
    const PaperPoint on_paper =
        north->cwiseProduct(page.box.size()).cwiseQuotient(page.area.sizes());
    draw_north_arrow(canvas, frame, on_paper.normalized(),
                     room.take_right(18 * frame.zoom).at(0.5, 0.5));
  }
  room.take_left(frame.zoom);
  draw_scale_bar(canvas, drawing, room);
  canvas.text_in(room.take_top(5.5 * frame.zoom),
                 fmt::format("{}, {}", drawing.grid.kind, scale_text(drawing.layout.scale)),
                 {4 * frame.zoom, true});
  Lettering advice = frame.small();
  advice.ink = frame.heading().ink;
  canvas.text_in(room.take_top(5 * frame.zoom),
                 fmt::format("True to scale when printed at 100% on {}.", frame.paper.name),
                 advice);
}

}  // namespace recto
