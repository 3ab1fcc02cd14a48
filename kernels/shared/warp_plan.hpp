// How each block of an output is filtered. Both backends follow the same plan.
//
// Where a view shrinks, the widened cubic would need many weights that differ for every pixel. A
// block's footprints are nearly alike, so its part of the photo is smoothed with one set of weights
// instead (prefilter.hpp), and then interpolated.
#pragma once

#include <vector>

#include "kernels/shared/photo_position.hpp"

namespace recto {

// Blocks are cut from cells that lie on a fixed grid, so no pixel depends on the tile that holds
// it.
inline constexpr int cell_columns = anchor_columns, cell_rows = 64;
// Their columns begin at multiples of this.
inline constexpr int block_column_step = 16;

// It is empty if they do not meet.
inline Rect overlap(const Rect& a, const Rect& b) {
  const int x = greater(a.x, b.x), y = greater(a.y, b.y);
  return {x, y, lesser(a.right(), b.right()) - x, lesser(a.bottom(), b.bottom()) - y};
}

enum class BlockMethod {
  plain,
  prefiltered,
  widened  // Each pixel has its own footprint, as it needs near a horizon.
};

// The pixels at this offset and at its opposite share a weight, which has 15 bits of fraction.
struct TapPair {
  int x, y;
  std::int16_t weight;
};

struct WarpBlock {
  Rect whole;
  Rect area;  // The part of it that lies in the tile.
  BlockMethod method = BlockMethod::plain;

  // What the plain cubic reads for the area, with its columns rounded out to `block_column_step`.
  // It may overhang the photo. Its row r is the photo's row `r * row_step`.
  Rect window;
  int row_step = 1;
  // The pairs of the pass down the rows, and then those of the pass along them.
  int first_pair = 0, down_pairs = 0, across_pairs = 0;

  // In the window's pixels: the first and second derivative of a position along an output row.
  float step[2] = {}, bend[2] = {};
};

struct WarpPlan {
  std::vector<WarpBlock> blocks;
  std::vector<TapPair> pairs;
};

// The blocks that cover `area` of the output. Only the cubic filter has any but plain ones.
[[nodiscard]] WarpPlan plan_warp(const KernelMapping& mapping, Filter filter,
                                 const WarpSource& source, const Rect& area);

// How far from its position, in photo pixels, any method may read for a pixel with this footprint.
struct FilterReach {
  float x, y;
};
[[nodiscard]] FilterReach reach_of(const Footprint<float>& footprint);

}  // namespace recto
