// The generated column, which stands on the origin.
#pragma once

#include "examples/painting.hpp"

namespace recto {

inline constexpr double column_radius = 0.45, column_height = 2.4;

// The angle runs from +X towards +Y.
[[nodiscard]] Rgb column_colour(double angle_deg, double height);

}  // namespace recto
