// [block]: orienting all of a job's photos together, before any surface is laid out.
#pragma once

#include <optional>
#include <span>

#include "pipeline/job/job.hpp"
#include "pipeline/photos/known_lenses.hpp"
#include "pipeline/photos/photo.hpp"
#include "pipeline/photos/survey.hpp"

namespace recto {

// Gives the photos their cameras and the manual ties their positions, and takes blunders out of
// both. A photo that it cannot orient fails, unless it has marks enough for a surface of its own.
// Returns the block's item. There is none if the plan may use only kept ties, and none are.
[[nodiscard]] std::optional<PlannedItem> orient_block(const Job& job, std::span<Photo> photos,
                                                      Survey& survey, const KnownLenses* lenses,
                                                      Plan& plan);

// In "units", if the job is a block to which nothing gives a scale.
[[nodiscard]] Job in_block_units(Job job);

// Without [block]: cameras that miss their control by far, and fit it after a similarity, are
// moved.
void move_cameras_onto_control(std::span<Photo> photos, const Survey& survey, Plan& plan);

}  // namespace recto
