// Telling apart the places that the sweep has not matched: sky, blank plaster, glass, and what
// only one photo sees.
#pragma once

#include <span>

#include "host/relief/sweep/photo_depths.hpp"

namespace recto {

// After fill_gaps(), takes the basis from the gaps through which most photos see the sky, or
// something further back, and from those that lie in no photo. So goes a measured rim that two
// photos show against the sky. Their heights stay until tidy_relief().
void carve_gaps(std::span<const PhotoDepths> depths, Relief& relief);

// A gap is then filled where two photos or more look alike, as on plaster. Where they
// do not, it is guessed if the wall surrounds it, as it does glass, and else it is something beyond
// the range, and goes. What one photo sees is guessed.
void judge_gaps(std::span<const PhotoDepths> depths, Relief& relief);

}  // namespace recto
