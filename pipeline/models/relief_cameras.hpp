// A relief needs to know where its photos were taken, which a plane's homographies do not tell.
#pragma once

#include "pipeline/models/model_surface.hpp"

namespace recto {

// Thrown where the marks cannot orient a photo of a surface with a relief. The job is then planned
// again as a block.
struct BlockWanted : std::exception {
  explicit BlockWanted(TablePlace surface) : place(std::move(surface)) {}
  TablePlace place;
};

// Marks that lie on a relief may fit no homography.
void ask_for_block_if_fits_failed(const ModelJob& model);

// Gives each source a camera in space, and the errors of that. One that has none is left out, with
// a warning.
void orient_for_relief(const ModelJob& model, ModelSurface& surface);

}  // namespace recto
