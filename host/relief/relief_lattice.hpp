// A relief's cells as points that a mesh may use, in a frame where they are quick to work out.
#pragma once

#include "host/relief/lattice_delaunay.hpp"
#include "host/relief/relief.hpp"

namespace recto {

// A full turn has one more column than the relief, which repeats the first.
class ReliefLattice {
 public:
  explicit ReliefLattice(const Relief& relief);

  const ReliefGrid& grid() const { return relief_.grid; }
  bool is_curved() const { return !parallels_.empty(); }
  bool is_closed() const { return is_closed_; }
  LatticePoint last() const { return {grid().width() - (is_closed_ ? 0 : 1), grid().height() - 1}; }

  int column_of(LatticePoint at) const { return at.column == grid().width() ? 0 : at.column; }
  float height(LatticePoint at) const {
    return relief_.heights[grid().index(column_of(at), at.row)];
  }
  bool has_height(LatticePoint at) const { return !std::isnan(height(at)); }

  // Lengths are as in the world.
  Eigen::Vector3d point(LatticePoint at, double height) const {
    if (!is_curved()) return {at.column * cell_.x(), at.row * cell_.y(), height};
    const Parallel& row = parallels_[at.row];
    const Eigen::Vector2d round = (row.radius + height * row.normal_radial) * radials_[at.column];
    return {round.x(), round.y(), row.height + height * row.normal_axial};
  }
  Eigen::Vector3d point(LatticePoint at) const { return point(at, height(at)); }

 private:
  const Relief& relief_;
  bool is_closed_ = false;
  Eigen::Array2d cell_;
  std::vector<Parallel> parallels_;
  std::vector<Eigen::Vector2d> radials_;
};

}  // namespace recto
