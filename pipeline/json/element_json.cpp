#include <fmt/core.h>

#include "pipeline/json/json.hpp"
#include "pipeline/json/results.hpp"
#include "pipeline/json/stored.hpp"
#include "pipeline/results/element_result.hpp"
#include "pipeline/results/texture_result.hpp"

namespace recto {

constexpr int element_format = 1;

JSON_STRUCT(GridResult, pixel_size, origin, x_step, y_step)
JSON_STRUCT(ReliefFilesResult, heights, sigmas, bases, sections)

void add_members(JsonObject& out, const ElementFit& fit) {
  out.add("status", fit.is_checked ? "checked" : "unchecked");
  out.add_if_any("control_points", fit.control_points).merge(fit.errors).add("lens", fit.lens);
}

void add_members(JsonObject& out, const PlannedElement& element) {
  JSON_MEMBERS(out, element, kind, surface, relief_of, photos, pixel_size);
  out.merge(element.geometry)
      .add("fit", element.fit)
      .add("error_units", element.error_units)
      .merge(element.placing);
}

void add_members(JsonObject& out, const ElementResult& element) {
  out.add("format", element_format);
  JSON_MEMBERS(out, element, image, width, height, units);
  out.merge(element.grid).merge(element.planned).merge(element.texture);
  if (element.texture) out.add("fit", element.texture->fit);
  JSON_MEMBERS(out, element, pages, geometry, relief_files, depth_map, background);
}

namespace {

template <typename Value>
void read_if_there(const Json& json, const char* key, std::optional<Value>& value) {
  if (json.contains(key)) value = json[key].get<Value>();
}

void read_unrolling(const Json& json, GeometryResult& geometry) {
  const Json &axis = json.at("axis"), &stored = json.at("unrolled");
  geometry.revolution = {.axis = {axis.at("origin"), axis.at("direction"), axis.at("angle_zero")},
                         .side = json.at("side") == "inside" ? "inside" : "outside",
                         .profile = json.at("profile")};
  UnrolledResult& unrolled =
      geometry.unrolled.emplace(UnrolledResult{.width = stored.at("width"),
                                               .height = stored.at("height"),
                                               .row_step = stored.at("row_step")});
  if (stored.contains("apex_px")) {
    unrolled.apex_px = stored["apex_px"].get<std::array<double, 2>>();
    unrolled.column_step = stored.at("column_step").get<double>();
    unrolled.inner_radius = stored.at("inner_radius").get<double>();
    unrolled.middle_deg = stored.at("middle_deg").get<double>();
    unrolled.spread = stored.at("spread").get<double>();
  } else {
    unrolled.first_column_deg = stored.at("first_column_deg").get<double>();
    unrolled.column_step_deg = stored.at("column_step_deg").get<double>();
  }
}

// What measuring on its image needs, beside the grid.
void read_ground(const Json& json, ElementResult& element, GeometryResult& geometry) {
  read_if_there(json, "width", element.width);
  read_if_there(json, "height", element.height);
  read_if_there(json, "depth_map", element.depth_map);
  read_if_there(json, "background", element.background);
  read_if_there(json, "relief_of", element.planned.relief_of);
  read_if_there(json, "direction", geometry.direction);
  read_if_there(json, "surfaces", geometry.surfaces);
  element.planned.photos = json.value("photos", element.planned.photos);
  const auto* placed_by = std::ranges::find(placed_by_names, json.value("placed_by", ""));
  if (placed_by != placed_by_names.end())
    element.planned.placing = {PlacedBy(placed_by - placed_by_names.begin())};
  if (json.contains("unrolled")) read_unrolling(json, geometry);
  if (json.contains("relief_files")) {
    const Json& files = json["relief_files"];
    element.relief_files = {files.at("heights"), files.at("sigmas"), files.at("bases")};
  }
}

}  // namespace

ElementResult read_element_file(const std::filesystem::path& file, const std::string& units) try {
  const Json json = read_json(file);
  if (const int format = json.at("format"); format != element_format) {
    throw Error({file}, fmt::format("this element is in format {}", format),
                "This version of recto reads format 1. Use a newer version.");
  }
  ElementResult element{.units = json.value("units", units)};
  if (const Json error = json.value("error_units", Json()); error.is_number())
    element.planned.error_units =
        std::hypot(error.get<double>(), json.value("/alignment/error_units"_json_pointer, 0.0));
  element.pages = json.contains("pages") ? json["pages"].get<std::vector<std::string>>()
                                         : std::vector{json.at("image").get<std::string>()};
  const auto geometry = std::make_shared<GeometryResult>();
  element.planned.geometry = geometry;
  if (json.contains("relief"))
    geometry->relief = {.range = json["relief"].value("range", std::array{0.0, 0.0})};
  if (json.contains("geometry")) element.geometry = json["geometry"].get<std::string>();
  read_ground(json, element, *geometry);
  if ((element.geometry || geometry->unrolled) && !json.contains("x_step")) return element;
  element.grid = {0, json.at("origin"), json.at("x_step"), json.at("y_step")};
  element.width = json.at("width").get<int>();
  element.height = json.at("height").get<int>();
  if (json.contains("depth")) json["depth"].get_to(geometry->depth.emplace());
  if (json.contains("perimeter")) json["perimeter"].get_to(geometry->perimeter);
  if (json.contains("holes")) json["holes"].get_to(geometry->holes);
  if (json.contains("known_part")) json["known_part"].get_to(geometry->known_part);
  return element;
} catch (const Json::exception& error) {
  throw NotAnElement({file}, fmt::format("this is not an element: {}", error.what()),
                     "Name the .json file that recto wrote beside an image or a surface.");
}

}  // namespace recto
