// The job's [[view]] tables: orthophotos and unrolled images, sampled afresh from the photos.
#pragma once

#include <span>

#include "pipeline/models/model_surface.hpp"

namespace recto {

// A view is planned like one more surface, with a chart over those that it shows.
// `surfaces` includes the layers, which come last and are shown only by name.
[[nodiscard]] ModelSurface define_view(const ModelJob& model, const ViewSettings& settings,
                                       std::span<const ModelSurface> surfaces);

// The one that `name`, written under `key`, stands for.
[[nodiscard]] const ModelSurface& surface_named(std::span<const ModelSurface> surfaces,
                                                const std::string& name, const Location& where);

}  // namespace recto
