// Greedy insertion (Garland and Heckbert 1995) in tiles of a relief, which share their borders.
#pragma once

#include <optional>

#include "host/relief/relief_lattice.hpp"

namespace recto {

// Neighbouring tiles have the same vertices along their border. There is no result if they take
// more than `most_vertices`. The lattice has at least two rows and two columns.
[[nodiscard]] std::optional<std::vector<LatticeDelaunay>> triangulate_in_tiles(
    const ReliefLattice& lattice, double tolerance, std::size_t most_vertices);

// About how many vertices that takes, from a sample of the tiles.
[[nodiscard]] double estimate_mesh_vertices(const ReliefLattice& lattice, double tolerance);

[[nodiscard]] std::size_t mesh_tile_count(const ReliefLattice& lattice);

}  // namespace recto
