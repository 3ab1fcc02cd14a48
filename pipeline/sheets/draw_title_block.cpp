#include <fmt/core.h>

#include "pipeline/sheets/drawing.hpp"

namespace recto {

void draw_title_block(Canvas& canvas, const SheetDrawing& drawing, int page, int pages) {
  const PageFrame& frame = drawing.layout.frame;
  const TitleFields& fields = drawing.fields;
  const double zoom = frame.zoom;
  PaperBox rest = frame.title_block;
  const auto cell = [&](const PaperBox& box, const char* heading, const std::string& text,
                        double size_mm = 2.8, bool is_bold = false) {
    canvas.stroke_around(box.outline(), frame.thin());
    PaperBox inside = box.inset(2 * zoom, 0.7 * zoom);
    canvas.text_at(inside.take_top(2.4 * zoom).at(0, 0), heading, frame.heading());
    canvas.text_in(inside, text, {size_mm * zoom, is_bold}, 0.5);
  };
  cell(rest.take_top(11 * zoom), "PROJECT", fields.project, 3.2, true);
  cell(rest.take_top(13 * zoom), "TITLE", fields.title, 4.2, true);
  cell(rest.take_top(9 * zoom), "CLIENT", fields.client);
  cell(rest.take_top(9 * zoom), "PHOTOGRAPHS", fields.credit, 2.3);
  PaperBox row = rest.take_top(8.5 * zoom);
  cell(row.take_left(0.6 * rest.width), "DRAWN BY", fields.author);
  cell(row, "DATE", fields.date);
  row = rest.take_top(8.5 * zoom);
  cell(row.take_left(0.6 * rest.width), "SCALE", scale_text(drawing.layout.scale), 3.2, true);
  cell(row, "PAPER", frame.paper.name);
  cell(rest.take_left(0.6 * rest.width), "DRAWING NO.", fields.number, 3.2, true);
  cell(rest, "SHEET", fmt::format("{} of {}", page, pages), 3.2, true);

  for (const PaperBox& box : {frame.field, frame.title_block})
    canvas.stroke_around(box.outline(), frame.thick());
  canvas.stroke_around(frame.border.outline(), {0.5 * zoom});
}

}  // namespace recto
