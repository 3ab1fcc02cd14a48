// Whether a pixel size suits the photos. A wrong one is mostly a length in another unit.
#pragma once

#include "pipeline/photos/survey.hpp"

namespace recto {

struct PixelChoice {
  double pixel_size = 0;
  double resolved = 0;  // The length that a pixel of the photos covers.
  double width_px = 0, height_px = 0;
};

// Adds a warning or a failure to the item of any kind of image.
void judge_pixel_size(const PixelChoice& choice, const SurfaceSettings& settings,
                      const Survey& survey, PlannedItem& item);

}  // namespace recto
