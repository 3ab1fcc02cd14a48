#include "pipeline/sheets/panel.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/stop.hpp"

namespace recto {
namespace {

// Before a frame's zoom.
constexpr double panel_padding_mm = 2, heading_mm = 3.2, section_gap_mm = 1.8, symbol_column_mm = 9,
                 legend_column_mm = 60;

PaperBox padded(const PaperBox& box, double zoom) {
  return box.inset(panel_padding_mm * zoom, panel_padding_mm * zoom);
}

Lettering note_lettering(const NoteSection& section, double size_mm) {
  return {size_mm, section.is_caution, section.is_caution ? caution_ink : black_ink};
}

}  // namespace

SheetPanel::SheetPanel(Canvas& canvas, const SheetDrawing& drawing)
    : drawing_(drawing),
      frame_(drawing.layout.frame),
      rows_(legend_rows(drawing.mapping, drawing.units, drawing.layout.pages.size() > 1)),
      notes_box_(frame_.panel),
      legend_box_(frame_.panel),
      notes_size_mm_(frame_.small().size_mm) {
  const double zoom = frame_.zoom;
  const double share = rows_.empty() ? 1 : frame_.is_landscape ? 0.7 : 0.55;
  notes_box_ = frame_.is_landscape
                   ? PaperBox(legend_box_).take_bottom(share * frame_.panel.height)
                   : legend_box_.take_right(std::min(share * frame_.panel.width, 150 * zoom));
  while (notes_size_mm_ > 1.65 && notes_height(canvas, notes_size_mm_) > notes_box_.height)
    notes_size_mm_ *= 0.95;
  if (frame_.is_landscape) {
    notes_box_ =
        legend_box_.take_bottom(std::min(notes_height(canvas, notes_size_mm_), notes_box_.height));
  }

  PaperBox room = padded(legend_box_, zoom);
  beside_ = flow(canvas, 0, room);
  if (beside_.size() == rows_.size()) return;
  room.take_bottom(heading_mm * zoom);
  beside_ = flow(canvas, 0, room);
  for (std::size_t next = beside_.size(); next < rows_.size(); next += further_.back().size())
    further_.push_back(flow(canvas, next, frame_.field.inset(6 * zoom, 6 * zoom)));
}

double SheetPanel::notes_height(Canvas& canvas, double size_mm) const {
  const double zoom = frame_.zoom;
  double height = (2 * panel_padding_mm - section_gap_mm) * zoom;
  for (const NoteSection& section : drawing_.notes) {
    height += (heading_mm + section_gap_mm) * zoom +
              canvas
                  .text_size(section.text, note_lettering(section, size_mm),
                             padded(notes_box_, zoom).width)
                  .y();
  }
  return height;
}

// As many rows as fit, down each column in turn. None is higher than a page.
SheetPanel::PlacedRows SheetPanel::flow(Canvas& canvas, std::size_t first,
                                        const PaperBox& room) const {
  const double zoom = frame_.zoom, gap = 3 * zoom;
  const int columns = std::max(1, int(room.width / (legend_column_mm * zoom)));
  const double width = (room.width + gap) / columns - gap,
               text_width = width - symbol_column_mm * zoom;
  PlacedRows placed;
  for (int column = 0; column < columns; ++column) {
    PaperBox rest{room.x + column * (width + gap), room.y, width, room.height};
    for (std::size_t next = first + placed.size(); next < rows_.size(); ++next) {
      throw_if_stopped();
      const LegendRow& row = rows_[next];
      const double name_mm =
          std::min(canvas.text_size(row.name, frame_.small(true), text_width).y(), 12 * zoom);
      const double height =
          (row.heading.empty() ? 0 : (heading_mm + 0.6) * zoom) + name_mm +
          std::min(canvas.text_size(lines_of(row.figures), frame_.small(), text_width).y(),
                   30 * zoom);
      if (height > rest.height) break;
      placed.push_back({next, rest.take_top(height), name_mm});
      rest.take_top(section_gap_mm * zoom);
    }
  }
  return placed;
}

void SheetPanel::draw_rows(Canvas& canvas, const PlacedRows& placed) const {
  const double zoom = frame_.zoom;
  for (auto [index, box, name_mm] : placed) {
    const LegendRow& row = rows_[index];
    if (!row.heading.empty())
      canvas.text_in(box.take_top((heading_mm + 0.6) * zoom), row.heading, frame_.heading());
    PaperBox symbols = box.take_left(symbol_column_mm * zoom);
    symbols.take_right(2.5 * zoom);
    const double symbol_mm = std::min(4.2 * zoom, symbols.height / double(row.symbols.size()));
    for (const MappedFeature::Shape shape : row.symbols)
      draw_symbol(canvas, shape, row.colour, symbols.take_top(symbol_mm).inset(0.2, 0.45 * zoom),
                  zoom);
    canvas.text_in(box.take_top(name_mm), row.name, frame_.small(true));
    canvas.text_in(box, lines_of(row.figures), frame_.small());
  }
}

void SheetPanel::draw_notes(Canvas& canvas) const {
  const double zoom = frame_.zoom;
  canvas.stroke_around(notes_box_.outline(), frame_.thin());
  PaperBox rest = padded(notes_box_, zoom);
  for (const NoteSection& section : drawing_.notes) {
    if (rest.height > heading_mm * zoom)
      canvas.text_at(rest.at(0, 0), section.heading, frame_.heading());
    rest.take_top(heading_mm * zoom);
    rest.take_top(canvas.text_in(rest, section.text, note_lettering(section, notes_size_mm_)) +
                  section_gap_mm * zoom);
  }
}

void SheetPanel::draw_legend(Canvas& canvas) const {
  const double zoom = frame_.zoom;
  draw_rows(canvas, beside_);
  if (further_.empty()) return;
  canvas.text_in(padded(legend_box_, zoom).take_bottom(heading_mm * zoom),
                 fmt::format("Legend continued on sheet {}.", drawing_.layout.pages.size() + 1),
                 frame_.small(true), 1);
}

void SheetPanel::draw_legend_page(Canvas& canvas, int index) const {
  canvas.text_at(frame_.field.at(0, 0) + PaperPoint(6, 2) * frame_.zoom, "LEGEND, CONTINUED",
                 frame_.heading());
  draw_rows(canvas, further_.at(index));
}

}  // namespace recto
