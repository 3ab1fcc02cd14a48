// The items of photos that are oriented in space: one for each photo on each surface.
// Their fields are promises: docs/results.md lists them.
#pragma once

#include <map>

#include "pipeline/models/orientation.hpp"

namespace recto {

// Those of photos with too few marks, to be used if no other surface takes the photo.
using ShortOfMarks = std::map<const Photo*, PlannedItem>;

// Adds the items to the plan, and the photos that pass to the surface. It is one of `all`, which
// have their meshes.
void place_in_space(const ModelJob& model, std::span<const Orientation> orientations,
                    std::span<const ModelSurface> all, ModelSurface& surface,
                    ShortOfMarks& short_of_marks);

// The length on the surface that a pixel of its photos typically covers. It needs a photo.
[[nodiscard]] double resolved_in_space(const ModelSurface& surface);

}  // namespace recto
