// Which photo textures each site.
#pragma once

#include <span>

#include "host/surface/site_lattice.hpp"
#include "host/surface/site_views.hpp"

namespace recto {

// Trades the quality of the views against the length of the seams, which cost more where the photos
// differ and at strong edges. An outvoted view is chosen only where there is no other.
void choose_views(const SiteLattice& lattice, std::span<Site> sites);

}  // namespace recto
