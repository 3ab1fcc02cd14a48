// Planes without a survey: a rectangle, lines and distances, or one distance in a square-on photo.
// Each photo gives its own coordinates, in Z = 0 with X to the right and Y up.
#pragma once

#include <memory>

#include "pipeline/planes/late_placing.hpp"
#include "pipeline/planes/lone_view.hpp"

namespace recto {

// Gives the job its one plane, and a survey of the ids that the shape and the plane's perimeter
// name, without positions, so that marks can be attached to them.
void define_shape(const Job& job, OrientedPhotos& state, Plan& plan);

struct ShapeView {
  Survey survey;
  PlaneSurface surface;
  std::unique_ptr<const LoneView> placed;

  // Throws if the photo's marks do not determine the plane.
  ShapeView(Photo photo, const OrientedPhotos& job, bool has_typed_marks = true);
  ShapeView(const ShapeView&) = delete;
};

// Finds the rectangle's outline in photos that have no marks.
[[nodiscard]] LatePlacer outline_placer(std::shared_ptr<const OrientedPhotos> job);

}  // namespace recto
