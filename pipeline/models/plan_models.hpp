// From a job's surfaces, layers and views to the items that put many photos on them.
#pragma once

#include "pipeline/models/model_surface.hpp"

namespace recto {

// Each mosaic, mesh, layer and view is one item with its name. It follows plan_planes(), and gives
// the items of a mosaic's photos their work.
void plan_models(const ModelJob& model);

}  // namespace recto
