// Greedy insertion (Garland and Heckbert 1995) in tiles of a relief, which share their borders.
#pragma once

#include <optional>

#include "host/relief/relief_lattice.hpp"

namespace recto {

// Neighbouring tiles have the same vertices along their border. There is no result if they take
// more than `most_vertices`. The lattice has at least two rows and two columns.
[[nodiscard]] std::optional<std::vector<LatticeDelaunay>> triangulate_in_tiles(
    const ReliefLattice& lattice, double tolerance, std::size_t most_vertices);

// The last of some falling tolerances for which a sample of the tiles promises no more vertices
// than that, or else the first.
[[nodiscard]] double affordable_mesh_tolerance(const ReliefLattice& lattice,
                                               std::span<const double> tolerances,
                                               double most_vertices);

[[nodiscard]] std::size_t mesh_tile_count(const ReliefLattice& lattice);

}  // namespace recto
