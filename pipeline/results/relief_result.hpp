// What a surface's relief was made from, and how much of it is measured.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pipeline/results/texture_result.hpp"

namespace recto {

struct ScanResult {
  std::uint64_t points = 0, used = 0, outside_range = 0, strays = 0;
  std::optional<double> control_rms_units;  // From the surveyed points to the scan.
};

// Of the cells that have a height, guessed or not.
struct ReliefShares {
  double measured = 0, filled = 0, guessed = 0;
};

struct ReliefResult {
  bool is_from_photos = true;
  std::array<double, 2> range{};  // That was searched.
  double cell_size = 0;
  ReliefShares shares;
  std::optional<SpreadResult> sigma_units;  // Of the measured cells.
  // From the heights of the surface's points to the relief, where that has one.
  std::optional<SpreadResult> point_misses_units;
  std::optional<ScanResult> scan;
  std::size_t mesh_faces = 0;
  double mesh_tolerance = 0;
};

}  // namespace recto
