// Items for photos that have neither marks of a survey nor a known camera.
#pragma once

#include <memory>
#include <vector>

#include "pipeline/planes/photo_state.hpp"

namespace recto {

// By their targets, or by alignment. Returns the photos to which it gave items.
[[nodiscard]] std::vector<const Photo*> plan_unmarked(const std::shared_ptr<const PhotoState>& job,
                                                      Plan& plan);

// Every photo of a job that has a shape in place of a survey.
void plan_shapes(const std::shared_ptr<const PhotoState>& job, Plan& plan);

}  // namespace recto
