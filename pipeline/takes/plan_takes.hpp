#pragma once

#include <optional>

#include "pipeline/job/job.hpp"
#include "pipeline/takes/take_cameras.hpp"

namespace recto {

// If [dots] has `images` of its own, adds the item "dots", which needs no cameras.
void plan_dots(const Job& job, Plan& plan);

// Adds an item for each take. A wrong camera file throws; a bad observation file fails only its
// take. Without [cameras], takes use the `solved` ones.
void plan_takes(const Job& job, Plan& plan, const std::optional<TakeCameras>& solved);

}  // namespace recto
