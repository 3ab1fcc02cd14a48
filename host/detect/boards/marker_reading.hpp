// Which corners of a ChArUco board a lattice holds, by the markers in its squares.
#pragma once

#include "host/detect/boards/lattice.hpp"

namespace recto {

struct NumberedLattice : FoundBoard {
  bool is_inverted = false;  // It is printed white on black.
};

// All squares are weighed together, so markers count that are too small or blurred to be read
// alone. There are no corners unless one numbering is far likelier than chance and than any other.
[[nodiscard]] NumberedLattice number_by_markers(const GreyPyramid& photo, const Lattice& lattice,
                                                const CharucoBoard& board);

}  // namespace recto
