// The lines in which planes cut a relief.
#pragma once

#include <Eigen/Geometry>

#include "host/relief/relief_lattice.hpp"

namespace recto {

using FlatLine = std::vector<Eigen::Vector2d>;  // A closed one repeats its first point.

// A plane with the axes that it is drawn in, which are perpendicular and of length 1.
struct SectionPlane {
  Eigen::Vector3d origin, x_axis, y_axis;
  bool is_half = false;  // It ends where x is 0.
};

// A guessed height is not given out, so it counts as a gap.
class ReliefCutter {
 public:
  explicit ReliefCutter(const Relief& relief);

  // About the least and the most of direction . (point - origin) over the relief, and never less
  // wide. It is empty if the relief has no height.
  [[nodiscard]] Eigen::AlignedBox1d extent(const Eigen::Vector3d& origin,
                                           const Eigen::Vector3d& direction) const;

  // They end at gaps, and leave out points that lie within `tolerance` of them.
  [[nodiscard]] std::vector<FlatLine> cut(const SectionPlane& plane, double tolerance) const;

 private:
  // The squares between so many cells, and the box around their points.
  struct Patch {
    Rect squares;
    Eigen::AlignedBox3d box;
  };

  // Not a number in a gap.
  Eigen::Vector3d point_of(LatticePoint cell) const;
  Eigen::Vector2d crossing(const SectionPlane& plane, LatticePoint from, LatticePoint to) const;

  const Relief& relief_;
  ReliefLattice lattice_;
  std::vector<Patch> patches_;
};

}  // namespace recto
