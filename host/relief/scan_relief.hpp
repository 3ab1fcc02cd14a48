// A relief from a point cloud: in each cell, the nearest real surface along the normal.
#pragma once

#include "host/relief/scan_store.hpp"

namespace recto {

struct ScanRelief {
  Relief relief;
  double noise = 0;  // Of one point.
  std::uint64_t used = 0, outside_range = 0, strays = 0;
};

// The longer side, or the diameter of a surface of revolution if that is less.
[[nodiscard]] double size_for_scan(const ReliefGrid& grid);

// What to store where no range is given. `known` holds the heights of the surface's own points.
[[nodiscard]] HeightRange widest_scan_range(const ReliefGrid& grid, HeightRange known);

// The part of that in which the facade lies: what is near it, and what the scan shows joined to it.
[[nodiscard]] HeightRange usual_scan_range(const ScanStore& store, HeightRange known);

// Releases the store. The cells are the store's or, for a sparser scan, squares of them. A gap is
// small, and is filled, if none of it is farther than `small_gap` from the scan.
[[nodiscard]] ScanRelief make_scan_relief(ScanStore& store, HeightRange range, double small_gap);

}  // namespace recto
