// From a job's surfaces, layers and views to the items that put many photos on them.
#pragma once

#include "pipeline/models/model_surface.hpp"

namespace recto {

// Each mosaic, mesh, layer and view is one item with its name. It follows plan_planes(), and gives
// the items of a mosaic's photos their work. Returns the names of the planes that yield to
// another surface, which a scene shows only if it lists them.
std::set<std::string> plan_models(const ModelJob& model);

}  // namespace recto
