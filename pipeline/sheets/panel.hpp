// The legend and the notes, which are alike on all pages.
#pragma once

#include "pipeline/sheets/drawing.hpp"

namespace recto {

struct LegendRow {
  std::string heading;  // Of the rows from here on, if it starts a section.
  std::vector<MappedFeature::Shape> symbols;
  ClassColour colour{};
  std::string name;
  std::vector<std::string> figures;
};

// The classes with their quantities, and then the measurements.
[[nodiscard]] std::vector<LegendRow> legend_rows(const ShownMapping& mapping,
                                                 const std::string& units, bool is_split);

// A legend that is too long for the panel goes on over pages of its own, after the drawing's.
class SheetPanel {
 public:
  // The canvas only measures.
  SheetPanel(Canvas& canvas, const SheetDrawing& drawing);

  int legend_pages() const { return int(further_.size()); }
  void draw_notes(Canvas& canvas) const;
  void draw_legend(Canvas& canvas) const;
  void draw_legend_page(Canvas& canvas, int index) const;

 private:
  struct PlacedRow {
    std::size_t row;
    PaperBox box;
    double name_mm;
  };
  using PlacedRows = std::vector<PlacedRow>;

  double notes_height(Canvas& canvas, double size_mm) const;
  PlacedRows flow(Canvas& canvas, std::size_t first, const PaperBox& room) const;
  void draw_rows(Canvas& canvas, const PlacedRows& placed) const;

  const SheetDrawing& drawing_;
  const PageFrame& frame_;
  std::vector<LegendRow> rows_;
  PaperBox notes_box_, legend_box_;
  double notes_size_mm_;
  PlacedRows beside_;
  std::vector<PlacedRows> further_;
};

}  // namespace recto
