// Giving heights to the cells on which the photos do not agree.
#pragma once

#include "host/relief/relief.hpp"

namespace recto {

// From the nearest measured cells in eight directions, with a sigma that grows with the gap's
// width and their spread. A cell is filled if they surround it on one level, and else guessed.
// Beside a step it takes the lower side, since it is most often what the higher one hides.
void fill_gaps(Relief& relief);

}  // namespace recto
