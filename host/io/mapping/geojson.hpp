// GeoJSON's text and its geometries. Only for this folder's sources.
#pragma once

#include <nlohmann/json.hpp>

#include "host/base/error.hpp"
#include "host/io/mapping/mapping.hpp"

namespace recto::geojson {

using Json = nlohmann::ordered_json;

// A FeatureCollection, and the line on which each entry of its lists starts.
struct Collection {
  Json root;
  std::vector<std::int64_t> feature_lines, class_lines;
};

[[nodiscard]] Collection parse(std::string_view text, const std::filesystem::path& file);

// With each entry of `features` and of `classes` on a line of its own.
[[nodiscard]] std::string text_of(const Json& root);

// The Points, LineStrings and Polygons that it is or holds.
[[nodiscard]] std::vector<Json> parts_of(const Json& geometry, const Location& where);

// Of one of those, as a feature that has only its shape and rings.
[[nodiscard]] MappedFeature shape_of(const Json& part, const Location& where);

// Its rings are closed, and turn as RFC 7946 asks. Coordinates are rounded to `decimals`.
[[nodiscard]] Json geometry_of(const MappedFeature& feature, int decimals);

}  // namespace recto::geojson
