// Finding a painting, plate or page against its background.
#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

#include "kernels/shared/pixels.hpp"

namespace recto {

struct FoundOutline {
  // Clockwise in the photo from its top left, where the fitted edges meet, so a worn corner does no
  // harm. The centre of the top-left pixel is (0, 0).
  std::array<Eigen::Vector2d, 4> corners;
  double rms_px = 0;      // Of the roughest edge about its fit.
  double seen_share = 0;  // Of the length of the least visible edge.
};

struct NestedOutlines {
  // The largest first, and then those that it frames, by falling size. A ruled border is not one.
  std::vector<FoundOutline> outlines;
  // How many of its sides have a side of one larger shape beside them, which leaves the photo.
  int sides_around = 0;
};

// The largest four-sided shape that lies wholly in the photo and covers a twentieth of it or more.
// Its edges may be bent by the lens. Throws Error if there is no convincing one.
[[nodiscard]] NestedOutlines find_outlines(ImageView photo);

}  // namespace recto
