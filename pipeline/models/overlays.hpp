// What is drawn over a view: the vector model and a scale bar.
#pragma once

#include "pipeline/models/model_surface.hpp"

namespace recto {

// For a view that has its chart. A scale bar gets rows of its own below the picture.
void add_overlay(const ModelJob& model, const OverlaySettings& settings, ModelSurface& view);

}  // namespace recto
