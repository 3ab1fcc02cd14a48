// The job's [[view]] tables: orthophotos and unrolled images, sampled afresh from the photos.
#pragma once

#include <cstdint>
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

// The projected coordinate system that a plan's GeoTIFF names.
// The view's `epsg`, or else the code that the file of points states, or else 0. Throws unless it
// is that of a map on which the view can lie true to scale. The view must have its grid.
[[nodiscard]] std::uint16_t map_code_of(const ModelJob& model, std::optional<int> code,
                                        ModelSurface& view);

// For a view that has its chart. A scale bar gets rows of its own below the picture.
void add_overlay(const ModelJob& model, const OverlaySettings& settings, ModelSurface& view);

}  // namespace recto
