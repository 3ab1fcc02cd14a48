#pragma once

#include "kernels/shared/warp.hpp"

namespace recto {

// Renders `part` of the tile, given in the output's pixels, on the calling thread.
void warp_rows(const WarpSource& source, const WarpTile& tile, const Rect& part);

}  // namespace recto
