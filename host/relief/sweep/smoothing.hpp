// The last touches to a swept relief, which keep its steps and its slopes.
#pragma once

#include "host/relief/relief.hpp"

namespace recto {

// Averages each height with pairs of opposite neighbours that are in line with it.
void smooth_heights(Relief& relief);

// Where no photo has matched a spot on a free column, the wall behind it shows through.
void drop_pinholes(Relief& relief);

// Closes small holes, and takes away small islands and the heights that have no basis. The rim of a
// window's frame reaches into its glass, so it counts as guessed too.
void tidy_relief(Relief& relief);

// A step's place is sure only to a cell or two, so the cells along it may belong to its other side.
void widen_sigmas_at_steps(Relief& relief);

}  // namespace recto
