// Which pixels of an output show the photo, and which pixels of the photo they need.
#pragma once

#include <span>
#include <vector>

#include "pipeline/render/render_task.hpp"

namespace recto {

class PixelRuns;

// The pixels of some rows whose centres are inside a perimeter, as a WarpTile wants them.
struct PerimeterSpans {
  std::vector<ColumnSpan> spans;
  std::vector<int> row_starts;
};

// An empty perimeter stands for the whole tile.
[[nodiscard]] PerimeterSpans perimeter_spans(std::span<const Ring> perimeter, const Rect& tile);

// The tile and its spans are in samples, each of which stands for `step` pixels.
[[nodiscard]] PerimeterSpans spans_without(const PerimeterSpans& inside, const PixelRuns& blank,
                                           const Rect& tile, ChromaStep step);

// The part of the photo that any filter can reach from the tile. It is empty if there is none.
[[nodiscard]] Rect source_window(const PhotoMapping& mapping, const Rect& tile, int photo_width,
                                 int photo_height);

// Photo pixels to an output pixel, over all places and directions.
struct ShrinkRange {
  double least, most;
};
[[nodiscard]] ShrinkRange shrink_range(const Placement& placement);

// Whether every pixel of the output is inside both the perimeter and the photo.
[[nodiscard]] bool is_fully_covered(const Placement& placement, int photo_width, int photo_height);

}  // namespace recto
