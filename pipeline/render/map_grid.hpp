// Where GIS and CAD programs are to put an image, if that is not simply its place in the job.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "host/io/image/image_writer.hpp"
#include "pipeline/render/rectification.hpp"

namespace recto {

// From the job's units to those of the projected system `epsg`. With 0 it stays as it is.
[[nodiscard]] ImageGrid on_map(ImageGrid grid, const std::string& units, std::uint16_t epsg);

// Of a level grid.
[[nodiscard]] Georeference georeference_of(const ImageGrid& grid, const std::string& units,
                                           std::uint16_t epsg);

// An unrolled picture of this size lies in Z = 0, with its lower left corner at the origin. It
// fills the first `picture_rows` of the page; a scale bar may follow.
[[nodiscard]] ImageGrid unrolled_grid(const std::array<double, 2>& size, int picture_rows,
                                      const Rect& page);

}  // namespace recto
