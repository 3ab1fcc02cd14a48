#include "host/io/mapping/geojson.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/limits.hpp"
#include "host/io/table/text_file.hpp"
#include "host/surface/polygon_faces.hpp"

namespace recto::geojson {
namespace {

using Shape = MappedFeature::Shape;

// An object that keeps its order finds its members one by one.
constexpr int most_members = 1000;
constexpr double largest_coordinate = 1e12;
constexpr std::array<std::string_view, 3> geometry_types{"Point", "LineString", "Polygon"};

// The parser tells no lines, so the text is gone through once before it.
void find_lines(std::string_view text, const std::filesystem::path& file, Collection& found) {
  std::vector<int> members;  // So far, in each open bracket.
  std::string_view key;
  std::vector<std::int64_t>* lines = nullptr;
  std::int64_t line = 1;
  bool awaits_entry = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    line += letter == '\n' || (letter == '\r' && text.substr(at + 1, 1) != "\n");
    if (letter <= ' ') continue;
    if (awaits_entry && lines != nullptr && letter != ']') lines->push_back(line);
    if (letter == '"') {
      const std::size_t start = ++at;
      while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
      key = text.substr(start, at - start);
    }
    if (letter == '[' || letter == '{') members.push_back(0);
    if ((letter == ']' || letter == '}') && !members.empty()) members.pop_back();
    awaits_entry = members.size() == 2 && (letter == '[' || letter == ',');
    if (letter != ':' || members.empty()) continue;
    if (++members.back() > most_members) {
      throw Error({file, line}, fmt::format("this object has over {} members", most_members),
                  "Remove the properties that you do not need.");
    }
    if (members.size() > 1) continue;
    lines = key == "features"  ? &found.feature_lines
            : key == "classes" ? &found.class_lines
                               : nullptr;
    if (lines != nullptr && !lines->empty())
      throw Error({file, line}, fmt::format("the file has \"{}\" twice", key),
                  "Join the two lists.");
  }
}

const Json& list_in(const Json& geometry, const char* key, const Location& where) {
  const auto found = geometry.find(key);
  if (found != geometry.end() && found->is_array() && !found->empty()) return *found;
  throw Error(where, fmt::format("this feature's geometry has no {}", key),
              "Draw it again, or remove the feature.");
}

Eigen::Vector3d point_of(const Json& position, const Location& where) {
  const auto is_sound = [](const Json& value) {
    return value.is_number() && std::abs(value.get<double>()) < largest_coordinate;
  };
  if (position.is_array() && position.size() == 2 && position[0].is_number()) {
    throw Error(where, "this feature has positions without a Z",
                "Give each corner its X, Y and Z in the survey. A GIS must be told to keep Z.");
  }
  if (!position.is_array() || position.size() < 3 ||
      !std::all_of(position.begin(), position.begin() + 3, is_sound)) {
    throw Error(where, fmt::format("{:.60} is not a position", position.dump()),
                "Write it as [X, Y, Z]: three numbers without quotes, each below 10^12.");
  }
  return {position[0].get<double>(), position[1].get<double>(), position[2].get<double>()};
}

Polyline corners_of(const Json& positions, Shape shape, const Location& where) {
  Polyline corners;
  for (const Json& position : positions) corners.push_back(point_of(position, where));
  const std::size_t least = shape == Shape::area ? 3 : 2;
  if (shape == Shape::area && corners.size() > 1 && corners.front() == corners.back())
    corners.pop_back();
  if (corners.size() < least) {
    throw Error(where, fmt::format("this {} has fewer than {} corners", shape_name(shape), least),
                "Give it more, or remove it.");
  }
  return corners;
}

}  // namespace

Collection parse(std::string_view text, const std::filesystem::path& file) {
  require_utf8(text, {file, 1});
  refuse_deep_nesting(text, file);
  Collection found;
  find_lines(text, file, found);
  const char* const remedy =
      "Look for a missing or extra comma, quote or bracket, a NaN, or a file cut short.";
  try {
    found.root = Json::parse(text);
  } catch (const Json::parse_error& error) {
    throw Error({file, 1 + count_line_ends(text.substr(0, error.byte - 1))},
                "this is not valid JSON", remedy);
  } catch (const Json::out_of_range&) {
    throw Error({file}, "a number in it is too large", "Look for an exponent such as e999.");
  }
  const Json& root = found.root;
  if (!root.contains("features") || !root["features"].is_array()) {
    throw Error({file, 1}, "this is not a GeoJSON FeatureCollection",
                "Name the file that the studio wrote, or export the layer as GeoJSON.");
  }
  found.feature_lines.resize(root["features"].size());
  if (root.contains("classes")) found.class_lines.resize(root["classes"].size());
  return found;
}

std::string text_of(const Json& root) {
  std::string text = "{";
  for (const auto& [key, value] : root.items()) {
    text += fmt::format("{}\n{}: ", text.size() > 1 ? "," : "", Json(key).dump());
    if (key != "features" && key != "classes") {
      text += value.dump();
      continue;
    }
    text += '[';
    for (const Json& entry : value) text += (text.back() == '[' ? "\n" : ",\n") + entry.dump();
    text += "\n]";
  }
  return text + "\n}\n";
}

std::vector<Json> parts_of(const Json& geometry, const Location& where) {
  if (!geometry.contains("type") || !geometry["type"].is_string())
    throw Error(where, "this feature has no geometry", "Draw it again, or remove it.");
  const auto& type = geometry["type"].get_ref<const std::string&>();
  std::vector<Json> parts;
  if (type == "GeometryCollection") {
    for (const Json& member : list_in(geometry, "geometries", where))
      std::ranges::move(parts_of(member, where), std::back_inserter(parts));
  } else if (type.starts_with("Multi")) {
    for (const Json& coordinates : list_in(geometry, "coordinates", where))
      parts.push_back({{"type", type.substr(5)}, {"coordinates", coordinates}});
  } else {
    parts.push_back(geometry);
  }
  return parts;
}

MappedFeature shape_of(const Json& part, const Location& where) {
  const auto& type = part["type"].get_ref<const std::string&>();
  const auto known = std::ranges::find(geometry_types, type);
  if (known == geometry_types.end()) {
    throw Error(where, fmt::format("a \"{:.40}\" cannot be mapped", type),
                "Use a Point, a LineString or a Polygon.");
  }
  MappedFeature feature{.shape = Shape(known - geometry_types.begin())};
  const Json& coordinates = list_in(part, "coordinates", where);
  if (feature.shape == Shape::pin) feature.rings = {{point_of(coordinates, where)}};
  if (feature.shape == Shape::line) feature.rings = {corners_of(coordinates, Shape::line, where)};
  if (feature.shape == Shape::area) {
    for (const Json& ring : coordinates)
      feature.rings.push_back(corners_of(ring, Shape::area, where));
  }
  std::size_t corners = 0;
  for (const Polyline& ring : feature.rings) corners += ring.size();
  if (corners > most_polygon_corners) {
    throw Error(where,
                fmt::format("this {} has {} corners, and the limit is {}",
                            shape_name(feature.shape), corners, most_polygon_corners),
                "Split it, or simplify it.");
  }
  return feature;
}

Json geometry_of(const MappedFeature& feature, int decimals) {
  const double steps = std::pow(10, decimals);
  Json rings = Json::array();
  // The outline turns left and the holes right, seen from above. A wall has no turn from there, so
  // its holes just turn against its outline.
  Eigen::Vector3d facing = area_normal(feature.rings.at(0));
  if (facing.z() < -0.1 * facing.norm()) facing = -facing;
  for (Polyline ring : feature.rings) {
    if (feature.shape == Shape::area && !ring.empty()) {
      ring.push_back(ring.front());
      if (area_normal(ring).dot(facing) * (rings.empty() ? 1 : -1) < 0) std::ranges::reverse(ring);
    }
    Json& positions = rings.emplace_back(Json::array());
    for (const Eigen::Vector3d& corner : ring) {
      Json& position = positions.emplace_back(Json::array());
      for (const double value : corner) position.push_back(std::round(value * steps) / steps + 0.0);
    }
  }
  return {{"type", geometry_types[std::size_t(feature.shape)]},
          {"coordinates", feature.shape == Shape::area   ? rings
                          : feature.shape == Shape::line ? rings[0]
                                                         : rings[0][0]}};
}

}  // namespace recto::geojson
