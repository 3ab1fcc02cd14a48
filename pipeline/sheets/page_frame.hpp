// Where the parts of a sheet lie on its paper.
#pragma once

#include "host/pdf/paper.hpp"
#include "pipeline/job/sheet_settings.hpp"

namespace recto {

// The legend, the notes and the title block are at the right of a landscape page, and at the foot
// of a portrait one.
struct PageFrame {
  PageFrame(Paper of, bool landscape);

  Paper paper;
  bool is_landscape;
  PaperPoint size;
  double zoom;  // Of lettering and furniture, which grow with the paper. It is 1 up to A3.
  PaperBox border;
  PaperBox field;    // All within the border but the panel.
  PaperBox window;   // The most that the drawing may take, without the labels around it.
  PaperBox caption;  // Below it, for the scale bar, the north arrow and the key plan.
  PaperBox panel;    // For the legend and the notes.
  PaperBox title_block;

  Lettering small(bool is_bold = false) const { return {2.3 * zoom, is_bold}; }
  Lettering heading() const { return {1.9 * zoom, true, {{90, 90, 90}}}; }
  Pen thin() const { return {0.18}; }
  Pen thick() const { return {0.35 * zoom}; }
};

}  // namespace recto
