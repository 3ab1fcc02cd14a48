// Telling apart the places that the sweep has not matched: sky, blank plaster, glass, and what
// only one photo sees.
#pragma once

#include <span>

#include "host/relief/relief.hpp"
#include "host/relief/sweep/sweep_photo.hpp"

namespace recto {

// Takes away the cells that most photos show against the sky. Of those that are measured only the
// outermost can go, where a window has reached past the outline.
void carve_sky(std::span<const SweepPhoto> photos, Relief& relief);

// After fill_gaps(). A gap is filled where two photos or more look alike, as on plaster. Where they
// do not, it is guessed if the wall surrounds it, as it does glass, and else it is something beyond
// the range, and goes. What one photo sees is guessed.
void judge_gaps(std::span<const SweepPhoto> photos, Relief& relief);

}  // namespace recto
