// Whether a scan is in the frame and the units of the surveyed points, and if not, how it differs.
#pragma once

#include <span>
#include <string>

#include "host/relief/relief.hpp"

namespace recto {

struct ScanEvidence {
  const Relief& relief;
  HeightRange range;
  std::span<const Eigen::Vector3d> sample;  // Of the whole scan.
  std::span<const Eigen::Vector3d> points;  // The surface's own.
  std::string units;                        // The points'.
  double tolerance = 0;                     // For a point's distance from the scan.
};

// Either its units or its axes are other than the points', or both, or else it is shifted.
struct ScanMisfit {
  std::string units;  // The scan's.
  double factor = 1;  // That its coordinates must be multiplied by.
  std::string axes;   // In words: "X and Y swapped".

  enum class Offset { none, at_points, along_surface, of_middles };
  Offset found_by = Offset::none;
  Eigen::Vector3d offset = Eigen::Vector3d::Zero();  // From the points to the scan.
  double scan_size = 0;                              // Between the ends of most of it.
};

struct ScanFit {
  // For each point that the scan covers, how far before it the scan lies.
  std::vector<std::optional<double>> misses;
  std::optional<ScanMisfit> misfit;
};

[[nodiscard]] ScanFit fit_scan(const ScanEvidence& evidence);

}  // namespace recto
