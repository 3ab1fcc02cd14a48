// What a surface is textured from: its photos with their masks, coloured-in copies, or drawings.
#pragma once

#include <map>

#include "pipeline/models/model_surface.hpp"

namespace recto {

// The cameras that tell what hides what.
using Viewpoints = std::map<const Photo*, Camera>;

// The photos that a key of the job names.
[[nodiscard]] std::set<const Photo*> photos_named(const ModelJob& model, const Listed& names);

// Sets its blending, with the reference photo or file looked up.
void choose_blending(const ModelJob& model, ModelSurface& surface);

// Sets its sources: its drawings, or else the photos that it names, or else all but the `reserved`
// ones. Coloured-in copies take the place of their photos.
void choose_sources(const ModelJob& model, ModelSurface& surface,
                    const std::set<const Photo*>& reserved, const Viewpoints& viewpoints);

}  // namespace recto
