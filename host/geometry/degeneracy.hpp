// Arrangements of marks that cannot fix a homography.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/geometry/match.hpp"

namespace recto {

struct Degeneracy {
  enum class Kind {
    too_few,
    coincident_points,  // In the survey, so that fewer than four places remain.
    collinear_points,   // All of them, or all but one.
    coincident_marks,   // The same two in the photo, although the survey is sound.
    collinear_marks,    // All but one.
    edge_on,            // All the marks lie on one line.
    crossed,            // No view of a plane shows the points in this order.
  };
  Kind kind;
  std::vector<int> points;  // Those concerned, as PlaneMatch::point.
  double within = 0;        // How near they are to their line, in world units or pixels.
};

// Finds every kind but `crossed`, which shows only as a fit that fails.
[[nodiscard]] std::optional<Degeneracy> find_degeneracy(std::span<const PlaneMatch> matches);

}  // namespace recto
