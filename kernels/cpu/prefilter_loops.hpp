// The prefilter of kernels/shared/prefilter.hpp for a whole window.
#pragma once

#include <span>

#include "kernels/shared/warp_plan.hpp"

namespace recto {

inline constexpr int prefilter_slack = 32;

// Fills the first rows and columns of `smoothed`, which has the source's format, with the block's
// window. It must have `prefilter_slack` more columns. `pairs` are all of the plan's.
void prefilter_window(const WarpSource& source, const WarpBlock& block,
                      std::span<const TapPair> pairs, const MutableImageView& smoothed);

}  // namespace recto
