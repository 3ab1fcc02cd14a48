// Areas, lines and pins that were drawn on finished images, in the survey's coordinates.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/surface/mesh.hpp"

namespace recto {

using ClassColour = std::array<std::uint8_t, 3>;  // Red, green and blue.

inline constexpr ClassColour measurement_colour{0, 120, 255};

// "#d62728".
[[nodiscard]] std::string colour_text(const ClassColour& colour);

// Also reads "#f00", and "214,39,40,255" as QGIS writes it, whose opacity is passed over.
[[nodiscard]] std::optional<ClassColour> parse_colour(std::string_view text);

// For a new class: ten that are easily told apart on stone, and then the same again.
[[nodiscard]] ClassColour palette_colour(std::size_t index);

struct FeatureClass {
  std::string name;
  ClassColour colour{};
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
  // Towards whoever drew it, so that it stays on its side of a thin wall. Zero if it is not known.
  Eigen::Vector3d facing = Eigen::Vector3d::Zero();
};

struct Mapping {
  std::vector<FeatureClass> classes;  // In the legend's order.
  std::vector<MappedFeature> features;

  // That of its class, or of a measurement.
  [[nodiscard]] ClassColour colour_of(const MappedFeature& feature) const;
};

// "pin", "line" or "area".
[[nodiscard]] const char* shape_name(MappedFeature::Shape shape);

// By the right-hand rule, and as long as the ring's area if that is flat.
[[nodiscard]] Eigen::Vector3d area_normal(const Polyline& ring);

}  // namespace recto
