// Whether a sound fit also holds across the whole image that is asked of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/planes/surface_layout.hpp"

namespace recto {

// Set where the job's own perimeter crosses the photo's horizon.
[[nodiscard]] std::optional<std::string> horizon_failure(const SurfaceView& view,
                                                         const SurfaceLayout& layout,
                                                         const Survey& survey);

// Extrapolation, grazing views, and a photo that seems mirrored or turned.
[[nodiscard]] std::vector<std::string> coverage_warnings(const SurfaceView& view,
                                                         const SurfaceLayout& layout);

}  // namespace recto
