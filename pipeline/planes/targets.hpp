// ArUco markers and boards that are found in each photo and become its marks.
#pragma once

#include "pipeline/job/placing_settings.hpp"
#include "pipeline/planes/late_placing.hpp"
#include "pipeline/planes/lone_view.hpp"

namespace recto {

// A board lies in Z = 0, from its bottom left, with X to the right and Y up as printed. Its inner
// corners are control points, numbered from 0; its outer ones are there for perimeters.
void add_board_points(const TargetSettings& board, Survey& survey);

// Searches now, for a job that joins its photos and so needs them all placed before it starts.
void mark_by_targets(const TargetSettings& target, const Survey& survey, std::span<Photo> photos);

[[nodiscard]] LatePlacer target_placer(const TargetSettings& target, const PlaneSurface& surface,
                                       std::shared_ptr<const OrientedPhotos> job);

}  // namespace recto
