// What lines and taped lengths can and cannot show of a photo's error.
#pragma once

#include "host/geometry/line_lens.hpp"
#include "pipeline/planes/surface_view.hpp"

namespace recto {

struct TapeFit {
  const LineRectification& solved;
  const LineLens& lens;
  LineErrors errors;
  double per_px;  // The length of a pixel among the lines' coordinates.
};

// Adds warnings of crooked lines and an untested lens.
[[nodiscard]] TapedAccuracy judge_tape(const TapeFit& fit, const SurfaceView& view,
                                       const Survey& survey, std::vector<std::string>& warnings);

// Lines fit as well with x and y swapped, and a rectangle also with y counted from the bottom.
void warn_of_fallen_lines(const LineEvidence& evidence, bool is_rectangle, Photo& photo);

}  // namespace recto
