// What is drawn over a finished view, and what the model hides of it.
#pragma once

#include <span>

#include "host/surface/chart.hpp"
#include "host/surface/overlay.hpp"

namespace recto {

struct ViewOverlay {
  Overlay strokes;
  // A stroke's depth is along this, from the chart's origin. It is zero for an unrolled view, where
  // the depth is the distance from the surface.
  Eigen::Vector3f direction = Eigen::Vector3f::Zero();
  double least_depth = -INFINITY, most_depth = INFINITY;
  double behind = 0;  // A line further than this behind the model is hidden.
  std::uint64_t fingerprint = 0;

  // `texels` are those of the tile.
  void draw(std::span<const Texel> texels, const Rect& tile, MutableImageView pixels) const;
};

}  // namespace recto
