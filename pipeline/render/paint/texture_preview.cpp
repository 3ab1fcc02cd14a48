#include "pipeline/render/paint/texture_preview.hpp"
#include "host/base/stop.hpp"
#include "pipeline/preview/shown_parts.hpp"

namespace recto {
namespace {

constexpr std::size_t most_previewed_photos = 300;

std::size_t previewed_photos(const TextureTask& task) {
  return task.preview.has_photos ? std::min(task.sources.size(), most_previewed_photos) : 0;
}

Rect previewed_page(const TextureTask& task) {
  return task.preview.up_of_atlas || task.chart.pages.empty() ? Rect() : task.chart.pages[0];
}

ThumbnailKind thumbnail_kind(const TextureTask& task) {
  return task.preview.is_of_one_photo ? ThumbnailKind::photo : ThumbnailKind::model;
}

Rgb painted_colour(const Paint& paint) {
  constexpr Rgb untextured{200, 204, 210};
  if (paint.photo < 0) return untextured;
  const auto level = [&](int c) { return std::uint8_t(std::lrint(255 * paint.colour[c])); };
  return {level(0), level(1), level(2)};
}

Thumbnail thumbnail_of(const TextureSource& source, const PagedImage& photo) {
  constexpr int band_height = 64;
  const Rect whole = photo.whole();
  Thumbnail thumbnail(whole);
  Image buffer;
  for (int y = 0; y < whole.height; y += band_height) {
    throw_if_stopped();
    const Rect band{0, y, whole.width, std::min(band_height, whole.height - y)};
    thumbnail.add(photo.window(band, buffer), 0, y);
  }
  if (source.shown_parts) source.shown_parts->blank_rest(thumbnail);
  return thumbnail;
}

}  // namespace

TexturePreview::TexturePreview(const Painter& painter)
    : painter_(painter),
      task_(painter.lookup.task()),
      page_(previewed_page(task_), thumbnail_kind(task_)) {
  if (task_.preview.up_of_atlas && !painter.survey.probes.empty()) {
    atlas_.emplace(painter, *task_.preview.up_of_atlas, task_.chart.texel_size);
  }
}

std::uint64_t TexturePreview::memory_bytes(const TextureTask& task) {
  // The text of the photos' thumbnails is copied as it grows, and when it is written.
  constexpr std::uint64_t most_text_bytes = 3 * 50'000;
  std::uint64_t text = 0;
  for (const TextureSource& source : std::span(task.sources).first(previewed_photos(task))) {
    text +=
        std::min(most_text_bytes, std::uint64_t(source.frame.width_px) * source.frame.height_px);
  }
  if (task.preview.up_of_atlas)
    return text + sizeof(std::uint64_t) * model_thumbnail_px * model_thumbnail_px;
  return text + Thumbnail::memory_bytes(previewed_page(task), thumbnail_kind(task));
}

void TexturePreview::add(std::span<const Texel> texels, std::span<const Paint> paints,
                         const Rect& tile, ImageView pixels) {
  if (!atlas_) return page_.add(pixels, tile.x, tile.y);
  const int step = atlas_->texel_step();
  for (std::size_t i = 0; i < texels.size(); ++i) {
    if (texels[i].row % step != 0 || texels[i].column % step != 0) continue;
    atlas_->draw(texels[i], painted_colour(paints[i]));
  }
}

Thumbnail TexturePreview::map(const std::function<Rgb(std::size_t)>& colour_of) const {
  const SiteSurvey& survey = painter_.survey;
  if (const auto& up = task_.preview.up_of_atlas) {
    SpacePicture picture(painter_, *up, survey.stride * task_.chart.texel_size);
    for (std::size_t i = 0; i < survey.probes.size(); ++i)
      picture.draw(survey.probes[i], colour_of(i));
    return picture.thumbnail();
  }
  const Image image = map_of_probes(task_, survey, 0, colour_of);
  Thumbnail thumbnail({0, 0, image.width(), image.height()}, ThumbnailKind::map);
  thumbnail.add(image.view());
  return thumbnail;
}

Preview TexturePreview::finish(std::span<const Paint> probe_paints,
                               std::span<const LoadedSource> loaded) {
  const PreviewStyle& style = task_.preview;
  Preview preview;
  if (atlas_) page_ = atlas_->thumbnail();
  preview.add("result", page_);
  atlas_.reset();
  for (std::size_t i = 0; i < previewed_photos(task_); ++i) {
    preview.add(style.is_of_one_photo ? "photo" : "photo/" + task_.sources[i].name,
                thumbnail_of(task_.sources[i], loaded[i].pixels));
  }
  if (style.is_of_one_photo || probe_paints.empty()) return preview;
  preview.add("coverage", map([&](std::size_t i) {
                return coverage_colour(painter_.survey.photos_seeing[i]);
              }));
  preview.add("source", map([&](std::size_t i) { return source_colour(probe_paints[i].photo); }));
  preview.add("resolution", map([&](std::size_t i) {
                return resolution_colour(probe_paints[i], task_.chart.texel_size);
              }));
  return preview;
}

}  // namespace recto
