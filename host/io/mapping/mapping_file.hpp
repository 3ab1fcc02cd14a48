// A mapping as GeoJSON, with X, Y and Z in the survey's coordinates. docs/mapping-files.md has the
// format.
#pragma once

#include <filesystem>
#include <memory>

#include "host/io/mapping/mapping.hpp"

namespace recto {

// A file that is not there is an empty mapping. Throws unless the file is in the job's `units`.
[[nodiscard]] Mapping read_mapping(const std::filesystem::path& file, const std::string& units);

// Changes a file's text, and keeps its order and all that other programs have put in it. A change
// that cannot be made throws an Error for the user.
class MappingFile {
 public:
  // Without text it starts a new one. `file` is only named in errors.
  MappingFile(std::string_view text, const std::filesystem::path& file, const std::string& units);
  ~MappingFile();

  // Every feature's class is among its classes. Each part of a Multi geometry is a feature.
  [[nodiscard]] const Mapping& mapping() const;

  // Replaces the feature with its id, or adds it if it has no id. Returns the id. A class that is
  // not there yet is added.
  std::string put_feature(MappedFeature feature);
  void remove_feature(const std::string& id);

  void add_class(const FeatureClass& added);
  // Its features follow.
  void change_class(const std::string& name, const FeatureClass& changed);
  // To that place in the legend.
  void move_class(const std::string& name, std::size_t place);
  // With its features.
  void remove_class(const std::string& name);

  // With each class and each feature on a line of its own.
  [[nodiscard]] std::string text() const;

 private:
  struct Document;
  std::unique_ptr<Document> document_;
};

}  // namespace recto
