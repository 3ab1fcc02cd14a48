// Refining a photo's depths by one level, whose cells are half as large.
#pragma once

#include <functional>

#include "host/relief/sweep/tile_sweep.hpp"

namespace recto {

// The result is the same with any number of `sweepers`, which work at once. `ties` are points whose
// heights are tried too. Only the tiles that `is_wanted` passes are swept, and the rest have
// nothing.
[[nodiscard]] PhotoDepths refine_depths(const SweepLevel& level,
                                        std::span<const Eigen::Vector3d> ties,
                                        const std::function<bool(const Rect&)>& is_wanted,
                                        std::span<TileSweeper> sweepers);

// Takes away the heights of regions that are too small to be told from chance.
void drop_specks(Relief& relief);

}  // namespace recto
