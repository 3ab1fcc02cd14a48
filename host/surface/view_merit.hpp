// Lowers the quality of views that are blurred or badly exposed.
#pragma once

#include <span>

#include "host/surface/site_views.hpp"

namespace recto {

// A view is judged only against the others of its site, so a blank wall, a white one and a dark one
// cost no photo anything. The views have their gains, and the sites are in a lattice's order.
void weigh_views(std::span<Site> sites, int photo_count);

}  // namespace recto
