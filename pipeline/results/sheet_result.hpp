// A drawing at scale, as a PDF.
#pragma once

#include "pipeline/results/findings.hpp"

namespace recto {

struct SheetPageResult {
  int row = 0, column = 0;  // From 1, at the top left.
  // Left, top, right and bottom of what it shows, in the image's pixels.
  std::array<double, 4> bounds_px{};
  std::array<double, 2> corner_mm{};  // Where the first two lie, from the paper's top left corner.
};

struct SheetLayoutResult {
  double scale = 0;  // 50 for 1:50.
  std::string paper, orientation;
  std::array<double, 2> paper_mm{};  // Width and height.
  double grid_units = 0;
  double dpi = 0;  // Of the image as it is printed.
  std::size_t features = 0;
  std::size_t legend_pages = 0;  // They follow the drawing's.
  std::vector<SheetPageResult> pages;
};

struct SheetResult {
  std::string sheet;
  std::string image;                        // The item that it shows.
  std::optional<SheetLayoutResult> layout;  // The work finds it. Its members are the item's own.
  // What the run found of the image, which it tells the work. It is not written.
  std::shared_ptr<const Findings> of_image;
};

}  // namespace recto
