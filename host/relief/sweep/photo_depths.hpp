// What one photo sees of a relief. Its cells are those of the surface's grid, but each has the
// height of the first thing on the photo's ray through it, and not along the normal. So no detail
// of the photo is used twice, and nothing is made up for what it does not see.
#pragma once

#include <optional>

#include "host/relief/relief.hpp"
#include "host/relief/sweep/sweep_photo.hpp"

namespace recto {

// Through a place of the surface, towards an eye. Its `normal` is the step for each unit of height.
[[nodiscard]] SurfacePoint ray_through(const SurfacePoint& base, const Eigen::Vector3d& eye);

// The column and row of the ray that passes through a point, given the point's own in the same grid
// and its height. Nothing if that ray misses the surface.
[[nodiscard]] std::optional<Eigen::Vector2d> place_on_ray(const ReliefGrid& grid,
                                                          const Eigen::Vector3d& eye,
                                                          const Eigen::Vector3d& located);

// A cell of a relief in the surface's own grid, with the surface's normal.
[[nodiscard]] SurfacePoint lifted_point(const Relief& relief, int column, int row);

// What a photo says of a point.
enum class Testimony { unseen, unknown, empty, confirmed, hidden };

// A cell that is measured has been matched, and one that is guessed only has a height to start
// from.
struct PhotoDepths {
  const SweepPhoto* photo;
  Relief relief;

  [[nodiscard]] SurfacePoint ray_at(double column, double row) const {
    return ray_through(relief.grid.base_at(column, row), photo->eye);
  }
  // With the surface's normal.
  [[nodiscard]] SurfacePoint point_at(int column, int row) const;

  // Heights that differ by no more than `tolerance` are the same.
  [[nodiscard]] Testimony of_point(const Eigen::Vector3d& point, float tolerance) const;
};

// The part of a grid through which a photo sees anything within its range, from a multiple of
// `step` cells. It may reach past the grid, and is empty if there is none.
[[nodiscard]] Rect window_of_photo(const SweepPhoto& photo, const ReliefGrid& grid,
                                   const HeightRange& range, int step);

}  // namespace recto
