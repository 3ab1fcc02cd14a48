// What the headers of a task's photos decide: the one colour profile that they are mixed in, and
// the metadata of the pages.
#pragma once

#include <map>

#include "host/io/image/carried_metadata.hpp"
#include "host/io/image/colour_converter.hpp"
#include "pipeline/render/paint/texture_task.hpp"

namespace recto {

// Its const functions are safe from several threads.
class SourceHeaders {
 public:
  explicit SourceHeaders(const TextureTask& task);

  const std::string& profile() const { return profile_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  bool converts_any() const { return converts_any_; }

  // The source's photo, in profile().
  [[nodiscard]] std::unique_ptr<PhotoReader> converted(const TextureSource& source,
                                                       std::unique_ptr<PhotoReader> photo) const;

  // Sets a page's profile and metadata.
  void describe(WriteOptions& page) const;

 private:
  struct Group {
    std::string first_name;
    int photos = 0;
    std::optional<ColourConverter> converter;
  };

  void add(const TextureSource& source);
  void add_metadata(const std::string& name, const PhotoReader& photo);
  std::string common_profile(int colours) const;

  std::map<std::pair<std::string, int>, Group> groups_;  // By profile and number of colours.
  CarriedMetadata metadata_;
  std::string profile_;
  std::vector<std::string> warnings_;
  bool converts_any_ = false;
};

}  // namespace recto
