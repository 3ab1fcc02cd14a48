#include "pipeline/render/paint/source_headers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/stop.hpp"
#include "host/io/image/colour.hpp"
#include "pipeline/render/paint/page_writing.hpp"

namespace recto {

SourceHeaders::SourceHeaders(const TextureTask& task) : metadata_(task.settings->disclosure) {
  if (task.sources.empty()) return;
  for (const TextureSource& source : task.sources) add(source);
  profile_ = common_profile(page_format(task).colours());
  for (auto& [key, group] : groups_) {
    throw_if_stopped();
    const auto& [profile, colours] = key;
    converts_any_ |= !group.converter.emplace(profile, colours, profile_).is_needless();
    if (profile != profile_ && !profile.empty() && !is_readable_profile(profile)) {
      warnings_.push_back(fmt::format(
          "the colour profile of {}{} is damaged, and is taken as sRGB. Assign the right one.",
          group.first_name, group.photos > 1 ? fmt::format(" and {} more", group.photos - 1) : ""));
    }
  }
}

void SourceHeaders::add(const TextureSource& source) {
  throw_if_stopped();
  // A copy that was coloured in still shows the photographer's work.
  if (const auto& original = source.original) {
    add_metadata(source.name, *reopen_photo(original->file, original->info, {}));
  }
  const auto photo = reopen_photo(source.image.file, source.image.info, {});
  add_metadata(source.name, *photo);
  Group& group = groups_[{photo->icc_profile(), photo->info().format.colours()}];
  if (++group.photos == 1) group.first_name = source.name;
}

void SourceHeaders::add_metadata(const std::string& name, const PhotoReader& photo) {
  for (const std::string& warning : metadata_.add(photo.metadata())) {
    warnings_.push_back(fmt::format("{}: {}", name, warning));
  }
}

// The commonest profiles are tried first, so that the fewest photos are converted.
std::string SourceHeaders::common_profile(int colours) const {
  std::multimap<int, std::string_view, std::greater<>> by_use;
  for (const auto& [key, group] : groups_) by_use.emplace(group.photos, key.first);
  std::vector<std::string_view> profiles;
  for (const auto& [photos, profile] : by_use) profiles.push_back(profile);
  const std::string_view first = profiles[0];
  const bool is_shared = std::ranges::count(profiles, first) == std::ssize(profiles);
  if (is_shared && (first.empty() || profile_fits(first, {colours, 1}))) return std::string(first);
  return profile_holding(profiles, colours);
}

std::unique_ptr<PhotoReader> SourceHeaders::converted(const TextureSource& source,
                                                      std::unique_ptr<PhotoReader> photo) const {
  if (!converts_any_) return photo;
  const auto group = groups_.find({photo->icc_profile(), photo->info().format.colours()});
  if (group == groups_.end()) {
    throw Error({source.image.file}, "its colour profile changed while the job was running",
                "Run the job again.");
  }
  const std::optional<ColourConverter>& converter = group->second.converter;
  return converter ? converter->applied_to(std::move(photo), source.page_sample_bytes)
                   : std::move(photo);
}

void SourceHeaders::describe(WriteOptions& page) const {
  page.icc_profile = profile_;
  metadata_.write_into(page);
}

}  // namespace recto
