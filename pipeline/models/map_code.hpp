// The projected coordinate system that a plan's GeoTIFF names.
#pragma once

#include <cstdint>

#include "pipeline/models/model_surface.hpp"

namespace recto {

// The view's `epsg`, or else the code that the file of points states, or else 0. Throws unless it
// is that of a map on which the view can lie true to scale. The view must have its grid.
[[nodiscard]] std::uint16_t map_code_of(const ModelJob& model, std::optional<int> code,
                                        ModelSurface& view);

}  // namespace recto
