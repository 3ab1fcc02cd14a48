// A mapping beside the JSON that it was read from. Only for this folder's sources.
#pragma once

#include <map>

#include "host/io/mapping/geojson.hpp"

namespace recto {

inline constexpr std::size_t most_mapping_bytes = 32 << 20, most_mapped_features = 50'000,
                             most_feature_classes = 500;

// Entry i of the root's `classes` and `features` is entry i of the mapping's.
class MappingDocument {
 public:
  MappingDocument(std::string_view text, std::filesystem::path file, const std::string& units);

  // Names that differ only in letter case mean one class.
  [[nodiscard]] std::optional<std::size_t> find_class(const std::string& name) const;
  void require_new_class(const std::string& name, const Location& where) const;
  // Without a colour it takes one that no other class has.
  std::size_t add_class(const std::string& name, std::optional<ClassColour> colour,
                        const Location& where);
  void index_classes();

  // Gives a feature the id after the highest so far.
  void give_new_id(std::size_t index);

  // Under the spelling that the feature has for that key. Empty text is written as null.
  void set_property(std::size_t index, const char* key, const std::string& text);

  std::filesystem::path file;
  geojson::Json root;
  Mapping mapping;

 private:
  void check_header(const std::string& units) const;
  void read_classes(const geojson::Json& classes, std::span<const std::int64_t> lines);
  void read_feature(geojson::Json entry, const Location& where);
  void settle_ids();

  std::map<std::string, std::size_t> class_by_name_;
  std::uint64_t highest_id_ = 0;
  std::uint64_t copied_bytes_ = 0;  // Each part of a Multi geometry gets all its properties.
};

void refuse_large_mapping(std::uint64_t bytes, const std::filesystem::path& file);
void refuse_many_features(std::size_t count, const Location& where);

}  // namespace recto
