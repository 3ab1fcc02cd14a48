// A flat image as architects draw it: in the XY plane, where its world file has it.
#pragma once

#include "pipeline/render/image_grid.hpp"
#include "pipeline/results/surface_result.hpp"

namespace recto {

// For text in a drawing of that size: about 3 mm once the drawing fills a sheet of A2.
[[nodiscard]] double drawing_letter_height(const Eigen::Vector2d& size);

// With its perimeter, and on an elevation level lines at round heights. `geometry` may be null.
[[nodiscard]] std::string flat_dxf_text(const std::string& image_name, const ImageGrid& grid,
                                        const GeometryResult* geometry, const std::string& units);

}  // namespace recto
