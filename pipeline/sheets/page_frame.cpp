#include "pipeline/sheets/page_frame.hpp"

#include <algorithm>

namespace recto {

PageFrame::PageFrame(Paper of, bool landscape)
    : paper(std::move(of)),
      is_landscape(landscape),
      size(landscape ? paper.long_mm : paper.short_mm, landscape ? paper.short_mm : paper.long_mm),
      zoom(std::clamp(1 + (paper.short_mm - 310) / 900, 1.0, 1.5)),
      // Office printers leave up to 6 mm blank.
      border(PaperBox{0, 0, size.x(), size.y()}.inset(10, 10)),
      field(border) {
  const double title_width = paper.short_mm < 250 ? 66 : 78 * zoom, title_height = 68 * zoom;
  panel = landscape ? field.take_right(title_width) : field.take_bottom(title_height);
  title_block = landscape ? panel.take_bottom(title_height) : panel.take_right(title_width);
  window = field;
  caption = window.take_bottom(22 * zoom).inset(5 * zoom, 2.5 * zoom);
  window = window.inset(16 * zoom, 9 * zoom);
}

}  // namespace recto
