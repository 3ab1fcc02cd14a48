// A known camera shows a plane just as well from behind, where it really sees the far side of the
// building. So a plane takes only the cameras on its own side.
#pragma once

#include "pipeline/planes/oriented_photos.hpp"

namespace recto {

// Removes the views of known cameras that stand behind their plane. Where cameras stand on both
// sides and nothing tells which is meant, their views fail.
void drop_views_from_behind(OrientedPhotos& state, Plan& plan);

}  // namespace recto
