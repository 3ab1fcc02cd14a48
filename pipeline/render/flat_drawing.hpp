// A flat image as architects draw it: in the XY plane, with true heights.
#pragma once

#include "host/io/image/image_settings.hpp"
#include "pipeline/render/image_grid.hpp"
#include "pipeline/results/element_result.hpp"

namespace recto {

// For text in a drawing of that size: about 3 mm once the drawing fills a sheet of A2.
[[nodiscard]] double drawing_letter_height(const Eigen::Vector2d& size);

// With its perimeter, and on an elevation level lines at round heights.
[[nodiscard]] std::string flat_dxf_text(const std::string& image_name, const ImageGrid& grid,
                                        const PlannedElement& element,
                                        const ImageSettings& settings);

}  // namespace recto
