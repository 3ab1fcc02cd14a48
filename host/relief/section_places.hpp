// Where a relief is cut.
#pragma once

#include <array>
#include <optional>
#include <vector>

namespace recto {

// Where a list is absent, a few round values are chosen.
struct SectionPlaces {
  // Along `up`. On a floor, a ceiling or a gentle slope they are distances from the image's lower
  // edge, and on a surface of revolution that is not upright they are heights along its axis.
  std::optional<std::vector<double>> horizontal;
  // Distances from the image's left edge, or degrees about the axis.
  std::optional<std::vector<double>> vertical;
  std::array<double, 3> up{0, 0, 1};
};

}  // namespace recto
