// What finding a surface's relief starts from, and what it gives.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/relief/relief.hpp"
#include "pipeline/job/surface_settings.hpp"
#include "pipeline/photos/survey.hpp"
#include "pipeline/results/relief_result.hpp"

namespace recto {

// Past this a relief's cells are squares of several pixels, so that its memory has a bound.
inline constexpr std::size_t most_relief_cells = 48'000'000;

struct ReliefRequest {
  const SurfaceSettings& settings;  // It has a relief.
  // The pixels of the surface's image, reduced to at most most_relief_cells. The relief may be
  // coarser still.
  ReliefGrid grid;
  const Survey& survey;
  std::vector<int> own_points;            // The surface's control and check points.
  std::span<const Eigen::Vector3d> ties;  // All of the block's, if there is one.
  const Planning& planning;
};

// Its perimeter and holes are cut out later, and its mesh, shares and sigmas described.
struct FoundRelief {
  Relief relief;
  ReliefResult result;
  std::vector<std::string> warnings;
};

// Throws an Error for a scan that cannot be read, or does not fit the survey.
[[nodiscard]] FoundRelief relief_from_scans(const ReliefRequest& request);

}  // namespace recto
