// Telling apart the places that the sweep has not matched: blank plaster, glass, and what
// only one photo sees.
#pragma once

#include <span>

#include "host/relief/sweep/photo_depths.hpp"

namespace recto {

// After carve_gaps(), a gap stays filled where two photos or more look alike, as on plaster. Where
// they do not, it is guessed if the wall surrounds it, as it does glass, and else it is something
// beyond the range, and goes. What one photo sees is guessed.
void judge_gaps(std::span<const PhotoDepths> depths, Relief& relief);

}  // namespace recto
