// Horizontal and vertical sections through a relief, laid out on one flat sheet at true scale.
#pragma once

#include <string>

#include "host/io/scene/dxf_writer.hpp"
#include "host/relief/relief.hpp"
#include "host/relief/section_places.hpp"

namespace recto {

struct SectionSheet {
  std::vector<DxfLayer> layers;     // One for each section, and then "datum" and "labels".
  std::vector<std::string> missed;  // The sections that were asked for and meet nothing.
};

// Vertical sections stand side by side from x = 0, each at its true heights. The horizontal ones
// lie below them.
[[nodiscard]] SectionSheet sections_of(const Relief& relief, const SectionPlaces& places,
                                       const std::string& units);

}  // namespace recto
