// All that a sheet's pages show, and the functions that draw each part of a page.
#pragma once

#include "host/pdf/canvas.hpp"
#include "pipeline/sheets/pagination.hpp"
#include "pipeline/sheets/sheet_grid.hpp"
#include "pipeline/sheets/sheet_picture.hpp"

namespace recto {

struct NoteSection {
  std::string heading, text;
  bool is_caution = false;
};

[[nodiscard]] inline std::string lines_of(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += (text.empty() ? "" : "\n") + line;
  return text;
}

struct SheetDrawing {
  Pagination layout;
  std::string units;
  double mm_per_unit = 0;  // On paper.
  SheetGrid grid;
  double grid_step = 0;
  ShownMapping mapping;
  double seam_px = 0;  // The width of an unrolled image, across which an edge may jump.
  TitleFields fields;
  std::vector<NoteSection> notes;
  const SheetPicture* picture = nullptr;
};

inline constexpr Ink caution_ink{{176, 32, 24}};

// Lines within the page's box, and labels around it.
void draw_grid(Canvas& canvas, const SheetDrawing& drawing, const SheetPage& page);

// Where each neighbour starts, and its number.
void draw_overlaps(Canvas& canvas, const SheetDrawing& drawing, const SheetPage& page);

// Returns the number of labels for which there was no room.
int draw_features(Canvas& canvas, const SheetDrawing& drawing, const SheetPage& page);

// A sample for the legend.
void draw_symbol(Canvas& canvas, MappedFeature::Shape shape, const ClassColour& colour,
                 const PaperBox& box, double zoom);

// The title, the scale bar, the north arrow and the key plan.
void draw_caption(Canvas& canvas, const SheetDrawing& drawing, const SheetPage& page);

// The border and the title block. Pages count from 1.
void draw_title_block(Canvas& canvas, const SheetDrawing& drawing, int page, int pages);

}  // namespace recto
