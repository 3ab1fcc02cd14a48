// The files that place an image in the world.
#pragma once

#include <string>

#include "pipeline/render/rectification.hpp"

namespace recto {

// The `.json` beside an image. `fields` is a JSON object of whatever else it should say.
[[nodiscard]] std::string element_text(const std::string& image_name, const ImageGrid& grid,
                                       const std::string& units, const std::string& fields);

// The same for an element that is not one flat image.
[[nodiscard]] std::string element_text(const std::string& fields);

// An ESRI world file. A floor, a ceiling or a gentle slope is placed in the world's X and Y; a wall
// by distance along it and height.
[[nodiscard]] std::string world_file_text(const ImageGrid& grid);

[[nodiscard]] double pixel_size_of(const ImageGrid& grid);

}  // namespace recto
