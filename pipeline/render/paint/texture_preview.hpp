// What report.html shows of a texture: its result, its quality maps and its photos.
#pragma once

#include <optional>
#include <span>

#include "pipeline/preview/preview.hpp"
#include "pipeline/render/paint/space_picture.hpp"

namespace recto {

class TexturePreview {
 public:
  explicit TexturePreview(const Painter& painter);

  [[nodiscard]] static std::uint64_t memory_bytes(const TextureTask& task);

  // Each tile of each page, once it is painted. Safe from several threads.
  void add(std::span<const Texel> texels, std::span<const Paint> paints, const Rect& tile,
           ImageView pixels);

  [[nodiscard]] Preview finish(std::span<const Paint> probe_paints,
                               std::span<const LoadedSource> loaded);

 private:
  Thumbnail map(const std::function<Rgb(std::size_t probe)>& colour_of) const;

  const Painter& painter_;
  const TextureTask& task_;
  Thumbnail page_;
  std::optional<SpacePicture> atlas_;  // In place of the page.
};

}  // namespace recto
