// Taking from a relief what the photos see through.
#pragma once

#include <span>

#include "host/relief/sweep/photo_depths.hpp"

namespace recto {

// After fill_gaps(), takes the basis from the gaps through which most photos see the sky, or
// something further back, and from those that lie in no photo. So goes a measured rim that two
// photos show against the sky. Their heights stay until tidy_relief().
void carve_gaps(std::span<const PhotoDepths> depths, Relief& relief);

}  // namespace recto
