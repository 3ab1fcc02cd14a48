#pragma once

#include <string>

#include "pipeline/render/rectification.hpp"

namespace recto {

// A drawing that shows the image in its place in space, to trace over in CAD.
[[nodiscard]] std::string image_dxf_text(const std::string& image_name, const ImageGrid& grid,
                                         const std::string& units);

}  // namespace recto
