// Areas, lines and pins that were drawn on finished images, in the survey's coordinates.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "host/surface/mesh.hpp"

namespace recto {

using Rgb = std::array<std::uint8_t, 3>;

struct FeatureClass {
  std::string name;
  Rgb colour{};
};

struct MappedFeature {
  enum class Shape { pin, line, area };

  std::string id;  // Unique in its file.
  Shape shape = Shape::pin;
  std::string name;
  std::string class_name;  // Empty for a measurement.
  std::string image;       // The item that it was drawn on.
  // A pin's one point, a line's corners, or an area's outline followed by its holes. A ring does
  // not repeat its first corner.
  std::vector<Polyline> rings;
};

struct Mapping {
  std::vector<FeatureClass> classes;  // In the legend's order.
  std::vector<MappedFeature> features;
};

}  // namespace recto
