// Planes that stand for a part of the object which a mesh or a surface of revolution models too.
//
// The hull of a plane's points spans doorways and cuts through corners. Beside a model of the same
// part it would hide that from the photos, and show the background in its openings.
#pragma once

#include <span>

#include "pipeline/models/model_surface.hpp"

namespace recto {

// Sets their `yields_to`. The planes come first, and the other surfaces have their photos.
void find_competing_planes(const ModelJob& model, std::span<ModelSurface> surfaces);

// A plane does not yield to a surface without photos. Notes those that do, and returns their names.
[[nodiscard]] std::set<std::string> settle_competing_planes(std::span<ModelSurface> surfaces,
                                                            Plan& plan);

}  // namespace recto
