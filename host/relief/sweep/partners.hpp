// Choosing the photos with which one tile of a photo is compared.
#pragma once

#include <span>

#include "host/relief/sweep/sweep_photo.hpp"

namespace recto {

struct TileViews {
  struct View {
    const SweepPhoto* photo;
    double px_per_unit;
  };
  std::vector<View> views;  // The photo itself, and then its partners.
  double parallax = 0;      // Of a typical partner.
};

// `probes` are points that the tile is thought to show. A partner counts for its resolution and
// squareness, for a base that is neither short nor long, and for standing apart from the others.
[[nodiscard]] TileViews choose_partners(const SweepPhoto& own, std::span<const SweepPhoto> photos,
                                        std::span<const SurfacePoint> probes, double cell_size,
                                        int most_partners);

}  // namespace recto
