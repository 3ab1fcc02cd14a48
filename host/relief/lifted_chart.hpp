// A surface's chart, with its texels on the surface's relief.
#pragma once

#include "host/relief/relief.hpp"
#include "host/surface/chart.hpp"

namespace recto {

// The chart's faces are those of the relief's base, in any layout. Its texels keep their steps
// across and down, and those without a height are dropped. The relief must outlive the result.
[[nodiscard]] ChartShape lifted_onto(const Relief& relief, ChartShape base);

}  // namespace recto
