#include "host/relief/relief_lattice.hpp"

namespace recto {

ReliefLattice::ReliefLattice(const Relief& relief) : relief_(relief) {
  const std::optional<Revolution>& revolution = grid().revolution();
  if (!revolution) {
    const Eigen::Vector3d first = grid().point_at(0, 0, 0);
    cell_ = {(grid().point_at(1, 0, 0) - first).norm(), grid().cell_size()};
    return;
  }
  const RevolutionShape& shape = revolution->shape();
  is_closed_ = shape.to_rad - shape.from_rad > 2 * std::numbers::pi - 1e-9 && grid().width() > 2;
  cell_ = {revolution->width() * grid().reduction() / grid().unreduced().width(),
           grid().cell_size()};
  for (int row = 0; row <= last().row; ++row) {
    parallels_.push_back(revolution->parallel_at(revolution->height() - (row + 0.5) * cell_.y()));
  }
  for (int column = 0; column <= last().column; ++column) {
    const double angle_rad = revolution->angle_at((column_of({column, 0}) + 0.5) * cell_.x());
    radials_.emplace_back(std::cos(angle_rad), std::sin(angle_rad));
  }
}

}  // namespace recto
