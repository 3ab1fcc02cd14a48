#include "host/io/mapping/mapping_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/file.hpp"
#include "host/base/units.hpp"
#include "host/io/mapping/mapping_document.hpp"
#include "host/io/table/cell.hpp"

namespace recto {

struct MappingFile::Document : MappingDocument {
  Document(std::string_view text, const std::filesystem::path& path, const std::string& units)
      : MappingDocument(text, path, units),
        // A tenth of a micrometre, and finer where the unit is unknown.
        decimals(7 + int(std::lround(std::log10(metres_per_unit(units).value_or(100))))) {}

  std::size_t feature_index(const std::string& id) const {
    const auto found = std::ranges::find(mapping.features, id, &MappedFeature::id);
    if (found != mapping.features.end()) return found - mapping.features.begin();
    throw Error({file}, fmt::format("it has no feature \"{}\"", id), "Reload the page.");
  }

  std::size_t class_index(const std::string& name) const {
    if (const std::optional<std::size_t> index = find_class(name)) return *index;
    throw Error({file}, fmt::format("it has no class \"{}\"", name), "Reload the page.");
  }

  // Each feature repeats its colour, since few formats keep the list of classes.
  void write_class_of(std::size_t index) {
    const MappedFeature& feature = mapping.features[index];
    set_property(index, "class", feature.class_name);
    set_property(index, "colour", colour_text(mapping.colour_of(feature)));
  }

  void remove_features(const auto& is_removed) {
    geojson::Json kept = geojson::Json::array();
    for (std::size_t i = 0; i < mapping.features.size(); ++i) {
      if (!is_removed(mapping.features[i])) kept.push_back(std::move(root["features"][i]));
    }
    root["features"] = std::move(kept);
    std::erase_if(mapping.features, is_removed);
  }

  int decimals;
};

Mapping read_mapping(const std::filesystem::path& file, const std::string& units) {
  std::error_code ignored;
  if (symlink_status(file, ignored).type() == std::filesystem::file_type::not_found) return {};
  refuse_large_mapping(File::open(file).size(), file);
  return MappingDocument(read_file(file), file, units).mapping;
}

MappingFile::MappingFile(std::string_view text, const std::filesystem::path& file,
                         const std::string& units)
    : document_(std::make_unique<Document>(text, file, units)) {}

MappingFile::~MappingFile() = default;

const Mapping& MappingFile::mapping() const { return document_->mapping; }

std::string MappingFile::put_feature(MappedFeature feature) {
  Document& document = *document_;
  std::vector<MappedFeature>& features = document.mapping.features;
  const bool is_new = feature.id.empty();
  const std::size_t index = is_new ? features.size() : document.feature_index(feature.id);
  refuse_many_features(index + 1, {});
  geojson::Json geometry;
  if (is_new || feature.shape != features[index].shape || feature.rings != features[index].rings) {
    if (feature.rings.empty()) feature.rings.emplace_back();
    geometry = geojson::geometry_of(feature, document.decimals);
    // So nothing is written that would not be read.
    feature.rings = geojson::shape_of(geometry, {}).rings;
  }
  feature.class_name = std::string(trimmed(feature.class_name));
  if (!feature.class_name.empty()) {
    std::optional<std::size_t> known = document.find_class(feature.class_name);
    if (!known) known = document.add_class(feature.class_name, {}, {});
    feature.class_name = document.mapping.classes[*known].name;
  }

  if (is_new) {
    features.push_back(feature);
    document.root["features"].push_back(
        {{"type", "Feature"}, {"properties", geojson::Json::object()}});
    document.give_new_id(index);
  } else {
    features[index] = feature;
  }
  document.set_property(index, "name", feature.name);
  document.write_class_of(index);
  document.set_property(index, "image", feature.image);
  if (const Eigen::Vector3d& facing = feature.facing; !facing.isZero()) {
    const Eigen::Array3d rounded = (1000 * facing.array()).round() / 1000 + 0.0;
    document.set_property(index, "facing",
                          fmt::format("{} {} {}", rounded.x(), rounded.y(), rounded.z()));
  }
  if (!geometry.is_null()) {
    document.root["features"][index]["geometry"] = std::move(geometry);
    document.root["features"][index].erase("bbox");
    document.root.erase("bbox");
  }
  return features[index].id;
}

void MappingFile::remove_feature(const std::string& id) {
  const std::size_t index = document_->feature_index(id);
  document_->root["features"].erase(index);
  document_->mapping.features.erase(document_->mapping.features.begin() + index);
}

void MappingFile::add_class(const FeatureClass& added) {
  document_->add_class(added.name, added.colour, {});
}

void MappingFile::change_class(const std::string& name, const FeatureClass& changed) {
  Document& document = *document_;
  const std::size_t index = document.class_index(name);
  if (document.find_class(changed.name) != index) document.require_new_class(changed.name, {});
  FeatureClass& held = document.mapping.classes[index];
  const std::string old_name = held.name;
  held = {std::string(trimmed(changed.name)), changed.colour};
  document.root["classes"][index].update(
      {{"name", held.name}, {"colour", colour_text(held.colour)}});
  document.index_classes();
  for (std::size_t i = 0; i < document.mapping.features.size(); ++i) {
    if (document.mapping.features[i].class_name != old_name) continue;
    document.mapping.features[i].class_name = held.name;
    document.write_class_of(i);
  }
}

void MappingFile::move_class(const std::string& name, std::size_t place) {
  std::vector<FeatureClass>& classes = document_->mapping.classes;
  geojson::Json& entries = document_->root["classes"];
  std::size_t at = document_->class_index(name);
  for (place = std::min(place, classes.size() - 1); at != place;) {
    const std::size_t next = at < place ? at + 1 : at - 1;
    std::swap(classes[at], classes[next]);
    entries[at].swap(entries[next]);
    at = next;
  }
  document_->index_classes();
}

void MappingFile::remove_class(const std::string& name) {
  std::vector<FeatureClass>& classes = document_->mapping.classes;
  const std::size_t index = document_->class_index(name);
  document_->remove_features(
      [&](const MappedFeature& feature) { return feature.class_name == classes[index].name; });
  classes.erase(classes.begin() + index);
  document_->root["classes"].erase(index);
  document_->index_classes();
}

std::string MappingFile::text() const {
  std::string text = geojson::text_of(document_->root);
  refuse_large_mapping(text.size(), document_->file);
  return text;
}

}  // namespace recto
