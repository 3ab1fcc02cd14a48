// Giving heights to the cells on which the photos do not agree.
#pragma once

#include "host/relief/relief.hpp"

namespace recto {

// Takes away the heights of regions that are too small to be told from chance.
void drop_specks(Relief& relief);

// Where a wall is too blurred for this level, what the coarser one measured stands, but not where
// its windows reached into what is measured now. Returns by how many levels each cell's height is
// older than this one, given the same of the coarser level.
[[nodiscard]] std::vector<std::uint8_t> inherit_heights(Relief& relief, const Relief& coarser,
                                                        const std::vector<std::uint8_t>& ages);

// From the nearest measured cells in eight directions, with a sigma that grows with their distance
// and their spread. A cell is filled if they surround it, and else guessed. What the coarser level
// has found empty stays so.
void fill_gaps(Relief& relief, const Relief& coarser);

}  // namespace recto
