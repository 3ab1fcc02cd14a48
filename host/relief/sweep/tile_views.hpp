// Choosing the photos of one tile, and which of them are compared.
#pragma once

#include <span>

#include "host/relief/sweep/horizon.hpp"
#include "host/relief/sweep/sweep_photo.hpp"
#include "kernels/shared/height_sweep.hpp"

namespace recto {

// A place of a tile, at the height that it is thought to have.
struct TileProbe {
  Eigen::Vector2d in_coarser;  // Its column and row in the relief that tells that.
  double height = 0;
};

struct TileViews {
  struct View {
    const SweepPhoto* photo;
    double px_per_unit;
  };
  std::vector<View> views;
  std::vector<SweptPair> pairs;  // Empty if no two photos see any of it from different places.
  double parallax = 0;           // By which a pair's rays part for each unit of height, typically.
};

// Photos count for their resolution and squareness, and for seeing what those before them do not,
// or from elsewhere.
[[nodiscard]] TileViews choose_tile_views(std::span<const SweepPhoto> photos,
                                          std::span<const TileProbe> probes,
                                          const ReliefGrid& coarser, const Horizons& horizons,
                                          double cell_size, int most_photos);

}  // namespace recto
