// Which cell under a face of a relief's triangulation is most in need of a vertex.
//
// Vertices may also lie on cells without a height. A face with such a corner is a gap, and is no
// part of the mesh. Every vertex that has a height ends up in the mesh.
#pragma once

#include "host/relief/relief_lattice.hpp"

namespace recto {

struct FaceMisfit {
  float urgency = 0;  // 0 if the face will do.
  LatticePoint cell;
  // Some cell is near enough only to a neighbouring face, so the verdict ends when that changes.
  bool leans = false;
};

[[nodiscard]] FaceMisfit misfit_of(const ReliefLattice& lattice, const LatticeDelaunay& mesh,
                                   int face, double tolerance);

}  // namespace recto
