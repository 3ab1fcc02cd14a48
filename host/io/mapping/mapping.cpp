#include "host/io/mapping/mapping.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <charconv>

#include "host/io/table/cell.hpp"

namespace recto {
namespace {

std::optional<ClassColour> colour_of_parts(const std::array<std::string_view, 3>& parts, int base) {
  ClassColour colour{};
  for (int i = 0; i < 3; ++i) {
    const auto [stop, failure] = std::from_chars(parts[i].begin(), parts[i].end(), colour[i], base);
    if (failure != std::errc() || stop != parts[i].end()) return std::nullopt;
    if (base == 16 && parts[i].size() == 1) colour[i] *= 17;
  }
  return colour;
}

}  // namespace

std::string colour_text(const ClassColour& colour) {
  return fmt::format("#{:02x}{:02x}{:02x}", colour[0], colour[1], colour[2]);
}

std::optional<ClassColour> parse_colour(std::string_view text) {
  text = trimmed(text);
  std::array<std::string_view, 3> parts;
  if (text.starts_with('#') && (text.size() == 4 || text.size() == 7)) {
    const std::size_t digits = text.size() / 3;
    for (int i = 0; i < 3; ++i) parts[i] = text.substr(1 + i * digits, digits);
    return colour_of_parts(parts, 16);
  }
  for (std::string_view& part : parts) {
    const std::size_t comma = std::min(text.find(','), text.size());
    part = trimmed(text.substr(0, comma));
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return colour_of_parts(parts, 10);
}

ClassColour palette_colour(std::size_t index) {
  constexpr ClassColour palette[] = {{230, 25, 75}, {40, 170, 60},  {255, 140, 0}, {145, 30, 180},
                                     {0, 190, 210}, {240, 50, 230}, {235, 200, 0}, {0, 0, 140},
                                     {0, 110, 110}, {128, 0, 0}};
  return palette[index % std::size(palette)];
}

ClassColour Mapping::colour_of(const MappedFeature& feature) const {
  const auto found = std::ranges::find(classes, feature.class_name, &FeatureClass::name);
  return found == classes.end() ? measurement_colour : found->colour;
}

const char* shape_name(MappedFeature::Shape shape) {
  return std::array{"pin", "line", "area"}[std::size_t(shape)];
}

Eigen::Vector3d area_normal(const Polyline& ring) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (std::size_t i = 2; i < ring.size(); ++i)
    sum += (ring[i - 1] - ring[0]).cross(ring[i] - ring[0]) / 2;
  return sum;
}

}  // namespace recto
