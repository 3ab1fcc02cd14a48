#include "host/io/mapping/mapping_document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>
#include <utility>

#include "host/base/stop.hpp"
#include "host/base/text.hpp"
#include "host/base/units.hpp"
#include "host/io/table/cell.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {
namespace {

using geojson::Json;

constexpr int mapping_format = 1;

// Without a `crs` a GIS takes the coordinates for degrees. GDAL reads WKT in place of a name.
Json mapping_header(const std::string& units) {
  const std::string system =
      fmt::format(R"(LOCAL_CS["Survey",UNIT["{}",{}]])", units, metres_per_unit(units).value_or(1));
  return {{"type", "FeatureCollection"},
          {"description", "X, Y and Z are the survey's coordinates, not longitude and latitude."},
          {"format", mapping_format},
          {"units", units},
          {"crs", {{"type", "name"}, {"properties", {{"name", system}}}}},
          {"classes", Json::array()}};
}

// Other formats change the case of a field's name, and other hands write "color".
std::string spelling_in(const Json& object, const std::string& key) {
  if (!object.is_object() || object.contains(key)) return key;
  for (const auto& member : object.items()) {
    const std::string plain = folded(member.key());
    if (plain == key || (key == "colour" && plain == "color")) return member.key();
  }
  return key;
}

std::string text_in(const Json& object, const std::string& key, const Location& where) {
  const auto found = object.find(spelling_in(object, key));
  if (found == object.end() || found->is_null()) return "";
  if (found->is_structured()) {
    throw Error(where, fmt::format("\"{}\" is not text here", key), "Put one text in quotes.");
  }
  return found->is_string() ? found->get<std::string>() : found->dump();
}

std::optional<ClassColour> colour_in(const Json& object, const Location& where) {
  const std::string text = text_in(object, "colour", where);
  const std::optional<ClassColour> colour = parse_colour(text);
  if (colour || trimmed(text).empty()) return colour;
  throw Error(where, fmt::format("\"{:.40}\" is not a colour", text),
              "Write red, green and blue as in \"#e6194b\".");
}

// A text, since not every format of a GIS has lists.
Eigen::Vector3d facing_in(const Json& properties, const Location& where) {
  const std::string text = text_in(properties, "facing", where);
  Eigen::Vector3d facing = Eigen::Vector3d::Zero();
  std::istringstream numbers(text);
  numbers.imbue(std::locale::classic());
  if (trimmed(text).empty() || numbers >> facing.x() >> facing.y() >> facing.z()) return facing;
  throw Error(where, fmt::format("\"{:.40}\" is not a direction", text),
              R"(Write "facing" as in "0 -1 0", or remove it.)");
}

}  // namespace

void refuse_large_mapping(std::uint64_t bytes, const std::filesystem::path& file) {
  if (bytes <= most_mapping_bytes) return;
  throw Error({file}, fmt::format("a mapping may have {} MB at most", most_mapping_bytes >> 20),
              "Simplify its features, or give each part of the site its own job.");
}

void refuse_many_features(std::size_t count, const Location& where) {
  if (count <= most_mapped_features) return;
  throw Error(where, fmt::format("a mapping may have {} features at most", most_mapped_features),
              "Give each part of the site its own job.");
}

MappingDocument::MappingDocument(std::string_view text, std::filesystem::path path,
                                 const std::string& units)
    : file(std::move(path)), root(mapping_header(units)) {
  refuse_large_mapping(text.size(), file);
  text = without_end_mark(without_byte_order_mark(text));
  geojson::Collection read{{{"features", Json::array()}}};
  if (text.find_first_not_of(" \t\r\n") != text.npos) read = geojson::parse(text, file);
  Json features = std::move(read.root["features"]);
  read.root.erase("features");
  // With nothing drawn yet, it follows the job.
  if (features.empty() && read.root.value("units", Json(units)) != Json(units)) {
    read.root.erase("units");
    read.root.erase("crs");
  }
  root.update(read.root);
  root["features"] = Json::array();
  check_header(units);
  read_classes(std::exchange(root["classes"], Json::array()), read.class_lines);
  for (std::size_t i = 0; i < features.size(); ++i)
    read_feature(std::move(features[i]), {file, read.feature_lines[i]});
  settle_ids();
}

void MappingDocument::check_header(const std::string& units) const {
  if (root["format"] != mapping_format) {
    throw Error({file}, fmt::format("this mapping is in format {:.20}", root["format"].dump()),
                "This version of recto reads format 1. Use a newer version.");
  }
  if (const std::string stated = text_in(root, "units", {file}); stated != units) {
    throw Error(
        {file},
        fmt::format(R"(it was drawn in "{:.20}", and the job is now in "{}")", stated, units),
        fmt::format(R"(Change the job's `units` back. If the survey's numbers are the same as )"
                    R"(before, set "units": "{}" in this file instead.)",
                    units));
  }
}

void MappingDocument::read_classes(const Json& classes, std::span<const std::int64_t> lines) {
  const char* const remedy = R"(Write each class as {"name": "Crack", "colour": "#e6194b"}.)";
  if (!classes.is_array()) throw Error({file}, "\"classes\" is not a list", remedy);
  for (std::size_t i = 0; i < classes.size(); ++i) {
    const Location where{file, lines[i]};
    if (!classes[i].is_object()) throw Error(where, "this is not a class", remedy);
    add_class(text_in(classes[i], "name", where), colour_in(classes[i], where), where);
    Json& entry = root["classes"].back();
    for (const auto& [key, value] : classes[i].items()) {
      if (key != spelling_in(classes[i], "name") && key != spelling_in(classes[i], "colour"))
        entry[key] = value;
    }
  }
}

void MappingDocument::read_feature(Json entry, const Location& where) {
  throw_if_stopped();
  if (!entry.is_object())
    throw Error(where, "this is not a feature", "Remove it from the list of features.");
  if (!entry["properties"].is_object()) entry["properties"] = Json::object();
  const std::vector<Json> parts = geojson::parts_of(entry["geometry"], where);
  refuse_many_features(mapping.features.size() + parts.size(), where);
  if (parts.size() > 1) {
    entry["geometry"] = nullptr;
    entry.erase("bbox");
    refuse_large_mapping(copied_bytes_ += parts.size() * entry.dump().size(), file);
  }
  const Json& properties = entry["properties"];
  std::string class_name(trimmed(text_in(properties, "class", where)));
  if (!class_name.empty()) {
    std::optional<std::size_t> index = find_class(class_name);
    if (!index) index = add_class(class_name, colour_in(properties, where), where);
    class_name = mapping.classes[*index].name;
  }
  for (const Json& part : parts) {
    MappedFeature& feature = mapping.features.emplace_back(geojson::shape_of(part, where));
    feature.id = text_in(properties, "id", where);
    if (feature.id.empty()) feature.id = text_in(entry, "id", where);
    feature.name = text_in(properties, "name", where);
    feature.class_name = class_name;
    feature.image = composed(trimmed(text_in(properties, "image", where)));
    feature.facing = facing_in(properties, where);
    Json& kept = root["features"].emplace_back(entry);
    if (parts.size() > 1) kept["geometry"] = part;
  }
}

// A feature that was drawn or copied in another program has no id, or that of another.
void MappingDocument::settle_ids() {
  std::set<std::string> taken;
  std::vector<std::size_t> lacking;
  for (std::size_t i = 0; i < mapping.features.size(); ++i) {
    const std::string& id = mapping.features[i].id;
    if (id.empty() || !taken.insert(id).second) lacking.push_back(i);
    std::uint64_t number = 0;
    if (id.size() < 19) std::from_chars(id.data(), id.data() + id.size(), number);
    highest_id_ = std::max(highest_id_, number);
  }
  for (const std::size_t index : lacking) give_new_id(index);
}

void MappingDocument::give_new_id(std::size_t index) {
  set_property(index, "id", mapping.features[index].id = std::to_string(++highest_id_));
  root["features"][index].erase("id");
}

void MappingDocument::set_property(std::size_t index, const char* key, const std::string& text) {
  Json& properties = root["features"][index]["properties"];
  const std::string spelling = spelling_in(properties, key);
  if (properties.contains(spelling) && properties[spelling].is_primitive() &&
      text_in(properties, key, {file}) == text)
    return;
  properties[spelling] = text.empty() ? Json() : Json(text);
}

std::optional<std::size_t> MappingDocument::find_class(const std::string& name) const {
  const auto found = class_by_name_.find(folded(trimmed(name)));
  return found == class_by_name_.end() ? std::nullopt : std::optional(found->second);
}

void MappingDocument::require_new_class(const std::string& name, const Location& where) const {
  if (trimmed(name).empty()) throw Error(where, "a class needs a name", "Give it one.");
  if (find_class(name)) {
    throw Error(where, fmt::format("there is already a class \"{}\"", trimmed(name)),
                "Choose a name that differs in more than letter case.");
  }
}

std::size_t MappingDocument::add_class(const std::string& name, std::optional<ClassColour> colour,
                                       const Location& where) {
  std::vector<FeatureClass>& classes = mapping.classes;
  require_new_class(name, where);
  if (classes.size() == most_feature_classes) {
    throw Error(where, fmt::format("a mapping may have {} classes at most", most_feature_classes),
                "Join some, and tell their features apart by name.");
  }
  for (std::size_t i = 0; !colour; ++i) {
    if (i == classes.size() ||
        std::ranges::count(classes, palette_colour(i), &FeatureClass::colour) == 0)
      colour = palette_colour(i);
  }
  classes.push_back({std::string(trimmed(name)), *colour});
  root["classes"].push_back({{"name", classes.back().name}, {"colour", colour_text(*colour)}});
  return class_by_name_[folded(classes.back().name)] = classes.size() - 1;
}

void MappingDocument::index_classes() {
  class_by_name_.clear();
  for (std::size_t i = 0; i < mapping.classes.size(); ++i)
    class_by_name_[folded(mapping.classes[i].name)] = i;
}

}  // namespace recto
