// From a job's surfaces, layers and views to the items that put many photos on them.
#pragma once

#include <set>

#include "pipeline/planes/plan_photos.hpp"

namespace recto {

// A ModelPlanner for plan_photos(). Each mosaic, mesh, layer and view is one item with its name.
[[nodiscard]] std::set<const Photo*> plan_models(const Job& job, const PlacedPhotos& placed,
                                                 Plan& plan);

}  // namespace recto
