// A plane and a mesh may describe the same wall. Neither is then to hide the other.
#pragma once

#include <optional>
#include <span>

#include "host/geometry/plane.hpp"
#include "host/surface/mesh.hpp"

namespace recto {

// How far apart the two lie on the wall that they share within `outline`, relief apart. Nothing if
// they share none.
[[nodiscard]] std::optional<double> gap_on_shared_wall(const Plane& plane,
                                                       std::span<const Eigen::Vector2d> outline,
                                                       const Mesh& mesh);

}  // namespace recto
