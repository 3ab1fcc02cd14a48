#include "host/relief/relief.hpp"

namespace recto {

ReliefSample Relief::sample(double column, double row) const {
  if (!(column > -1 && column < grid.width() && row > -1 && row < grid.height())) return {};
  column = std::clamp<double>(column, 0, grid.width() - 1);
  row = std::clamp<double>(row, 0, grid.height() - 1);
  ReliefSample nearest = at(grid.index(int(std::lround(column)), int(std::lround(row))));
  if (nearest.basis == HeightBasis::none) return nearest;
  const int left = int(column), top = int(row);
  const auto right_share = float(column - left), lower_share = float(row - top);
  const auto step = float(step_in_cells * grid.cell_size());
  float sum = 0, weights = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const float weight = (corner % 2 == 0 ? 1 - right_share : right_share) *
                         (corner < 2 ? 1 - lower_share : lower_share);
    if (weight == 0) continue;
    const float rise = heights[grid.index(left + corner % 2, top + corner / 2)] - nearest.height;
    if (!(std::abs(rise) <= step)) continue;
    sum += weight * rise;
    weights += weight;
  }
  nearest.height += sum / weights;
  return nearest;
}

ReliefSample Relief::at_pixel(int column, int row) const {
  const int reduction = grid.reduction();
  if (reduction == 1) return at(grid.index(column, row));
  return sample((column + 0.5) / reduction - 0.5, (row + 0.5) / reduction - 0.5);
}

}  // namespace recto
