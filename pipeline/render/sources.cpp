#include "pipeline/render/sources.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/stop.hpp"
#include "host/io/image/colour.hpp"
#include "pipeline/preview/shown_parts.hpp"
#include "pipeline/render/output_files.hpp"

namespace recto {

void SourceHeaders::read(const PhotoReader* opened) {
  if (!groups_.empty() || task_.sources.empty()) return;
  for (const RenderSource& source : task_.sources) {
    throw_if_stopped();
    // A copy that was coloured in still shows the photographer's work.
    if (source.original) add_metadata(source.name, *source.original->open());
    add(source, opened != nullptr ? *opened : *source.image.open());
  }
  // A warp leaves the colours as they are.
  if (task_.placement) {
    profile_ = groups_.begin()->first.first;
    return;
  }
  profile_ = common_profile(page_format(task_).colours());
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

void SourceHeaders::add(const RenderSource& source, const PhotoReader& photo) {
  add_metadata(source.name, photo);
  Group& group = groups_[{photo.icc_profile(), photo.info().format.colours()}];
  if (++group.photos == 1) group.first_name = source.name;
}

void SourceHeaders::add_metadata(const std::string& name, const PhotoReader& photo) {
  for (const std::string& warning : metadata_.add(photo.metadata())) {
    warnings_.push_back(name.empty() ? warning : fmt::format("{}: {}", name, warning));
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

std::unique_ptr<PhotoReader> SourceHeaders::converted(const RenderSource& source,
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

WriteOptions SourceHeaders::options_of(int page) const {
  WriteOptions options = page_options(task_, page);
  options.icc_profile = profile_;
  metadata_.write_into(options);
  return options;
}

std::optional<DecodedOnCard> decode_on_card(const FrameImage& photo, CardCodecs* card,
                                            CodecCounts& counts) {
  const PhotoInfo& info = photo.info;
  if (card == nullptr || !card->decodes(info) || !card->has_room_for(card_bytes_to_decode(info)))
    return std::nullopt;
  GpuBackend::Lease workspace = card->workspace();
  std::optional<DecodedJpeg> jpeg = card->decode(*workspace, photo.file, info, counts);
  if (!jpeg) return std::nullopt;
  return DecodedOnCard{std::move(workspace), std::move(*jpeg)};
}

BlackBorder black_border_in(int width, int height, const ReadRegion& read) {
  return has_black_edge(width, height, read) ? BlackBorder(width, height, read) : BlackBorder();
}

void preview_source(const RenderTask& task, const RenderSource& source, Thumbnail thumbnail,
                    Preview& preview) {
  if (source.shown_parts) source.shown_parts->blank_rest(thumbnail);
  preview.add(task.preview.is_of_one_photo ? "photo" : "photo/" + source.name, thumbnail);
}

}  // namespace recto
