// What a surface is textured from: its photos with their masks, coloured-in copies, or drawings.
#pragma once

#include <map>

#include "pipeline/models/texture_settings.hpp"

namespace recto {

// The cameras that tell what hides what.
using Viewpoints = std::map<const Photo*, Camera>;

// The photos that `settings` selects, or else all but the `reserved` ones. With the key `copies`,
// the surface's table names coloured-in copies, which take the place of their photos.
[[nodiscard]] std::vector<RenderSource> photo_sources(const ModelJob& model,
                                                      const ModelSurface& surface,
                                                      const TextureSettings& settings,
                                                      const std::set<const Photo*>& reserved,
                                                      const Viewpoints& viewpoints);

// The names of the photos that it would be textured from as well, if they could be read.
[[nodiscard]] std::set<std::string> unreadable_photos(const ModelJob& model,
                                                      const ModelSurface& surface,
                                                      const TextureSettings& settings);

// The images that the surface's `drawing` tables place by their elements.
[[nodiscard]] std::vector<RenderSource> drawing_sources(const ModelJob& model,
                                                        const ModelSurface& surface);

}  // namespace recto
