// The corners of a chequered pattern, grown from one square, before it is known which they are.
#pragma once

#include <Eigen/Core>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <span>

#include "host/detect/boards/board_search.hpp"
#include "host/detect/detail/pyramid.hpp"

namespace recto {

using LatticeNode = std::array<int, 2>;  // Column and row. The rows are clockwise of the columns.

struct Lattice {
  std::map<LatticeNode, Eigen::Vector2d> corners;
  bool starts_bright = false;  // The square from node (0, 0) to node (1, 1).

  // From the corners that are at most `radius` columns and rows away, since a lens bends too much
  // for one homography. Nothing unless they span a square.
  [[nodiscard]] std::optional<Eigen::Matrix3d> photo_from_lattice(const Eigen::Vector2d& near,
                                                                  double radius) const;
};

// Hands over the lattices of one scale at a time, from coarse to fine and the largest first, until
// `take` returns true. `reach` is the share of a square over which a corner is symmetrical.
void search_lattices(const GreyPyramid& photo, double reach, BoardEffort effort,
                     const std::function<bool(const Lattice&)>& take);

// As refine_saddle(), but near the photo's border with as much of the reach as is inside.
[[nodiscard]] std::optional<Eigen::Vector2d> refine_crossing(const GreyPyramid& photo,
                                                             const Eigen::Vector2d& rough_px,
                                                             const Eigen::Matrix2d& reach_px);

// See FoundBoard. The corners are in order of id.
[[nodiscard]] double edge_blur_px(const GreyPyramid& photo, std::span<const BoardCorner> corners,
                                  double reach);

}  // namespace recto
