// Which lens each view was fitted with, and why.
#pragma once

#include <span>

#include "pipeline/planes/surface_view.hpp"

namespace recto {

[[nodiscard]] LensResult describe_lens(const SurfaceView& view);

// One entry of the section "lenses" for each lens in use, and notes on the first few.
void report_lenses(std::span<const SurfaceView> views, Plan& plan);

}  // namespace recto
