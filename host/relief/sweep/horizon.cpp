#include "host/relief/sweep/horizon.hpp"

#include "host/base/parallel.hpp"

namespace recto {

Eigen::Vector2f drift_of_ray(const ReliefGrid& grid, double column, double row,
                             const Eigen::Vector3d& direction) {
  constexpr double least_rise = 0.1, steepest_drift = 20;
  const SurfacePoint base = grid.base_at(column, row);
  const Eigen::Vector3d across = grid.base_at(column + 1, row).position - base.position,
                        down = grid.base_at(column, row + 1).position - base.position;
  // Columns meet at the crown of a dome.
  const double least_square = std::pow(grid.cell_size() / steepest_drift, 2);
  const Eigen::Vector2d along(direction.dot(across) / std::max(across.squaredNorm(), least_square),
                              direction.dot(down) / std::max(down.squaredNorm(), least_square));
  return (along / std::max(direction.dot(base.normal), least_rise * direction.norm()))
      .cast<float>();
}

Horizons::Horizons(const Relief& relief, int inset)
    : width_(relief.grid.width()),
      height_(relief.grid.height()),
      slack_(float(2.0 * relief.grid.cell_size())),
      heights_(relief.grid.size()),
      of_blocks_(std::size_t(parts_of(width_, block_side)) * parts_of(height_, block_side),
                 -INFINITY) {
  const ReliefGrid& grid = relief.grid;
  for_each_in_parallel(height_, [&](int row) {
    std::vector<float> least(width_, INFINITY);
    for (int y = std::max(row - inset, 0); y <= std::min(row + inset, height_ - 1); ++y) {
      for (int x = 0; x < width_; ++x) {
        if (relief.bases[grid.index(x, y)] != HeightBasis::none)
          least[x] = std::min(least[x], relief.heights[grid.index(x, y)]);
      }
    }
    for (int x = 0; x < width_; ++x) {
      heights_[grid.index(x, row)] =
          relief.bases[grid.index(x, row)] != HeightBasis::measured
              ? -INFINITY
              : *std::min_element(least.begin() + std::max(x - inset, 0),
                                  least.begin() + std::min(x + inset + 1, width_));
    }
  });
  for (int y = 0; y < height_; ++y) {
    float* blocks = &of_blocks_[std::size_t(y / block_side) * parts_of(width_, block_side)];
    for (int x = 0; x < width_; ++x)
      blocks[x / block_side] = std::max(blocks[x / block_side], heights_[grid.index(x, y)]);
  }
  highest_ = std::ranges::max(of_blocks_);
}

float Horizons::highest_along(const Rect& area, const Eigen::Vector2f& drift, float lowest) const {
  // Each bound shortens the rays, which then meet less.
  float highest = highest_;
  for (int round = 0; round < 2 && highest > lowest; ++round) {
    const Eigen::Array2f reach = drift * (highest - lowest), last(width_ - 1, height_ - 1);
    const auto block_at = [&](const Eigen::Array2f& place) -> Eigen::Array2i {
      return place.max(0).min(last).cast<int>() / block_side;
    };
    const Eigen::Array2i from = block_at(Eigen::Array2f(area.x, area.y) + reach.min(0)),
                         to = block_at(Eigen::Array2f(area.right(), area.bottom()) + reach.max(0));
    highest = -INFINITY;
    for (int y = from.y(); y <= to.y(); ++y) {
      const float* row = &of_blocks_[std::size_t(y) * parts_of(width_, block_side)];
      highest = std::max(highest, *std::max_element(row + from.x(), row + to.x() + 1));
    }
  }
  return highest;
}

float Horizons::at(Eigen::Vector2f place, const Eigen::Vector2f& drift, float lowest) const {
  return at(std::move(place), drift, lowest, highest_);
}

float Horizons::at(Eigen::Vector2f place, const Eigen::Vector2f& drift, float lowest,
                   float highest) const {
  // What is far away must be large to matter, so the steps grow.
  constexpr float step_growth = 0.15F;
  const float rise_a_cell = 1 / std::max(drift.norm(), 1e-20F);
  const Eigen::Vector2f step = drift * rise_a_cell;
  place.array() += 0.5F;
  float horizon = lowest, cells = 0;
  while (highest - cells * rise_a_cell > horizon) {
    const Eigen::Vector2f here = place + cells * step;
    if (!(here.minCoeff() >= 0 && here.x() < float(width_) && here.y() < float(height_))) break;
    const float height = heights_[std::size_t(here.y()) * width_ + int(here.x())];
    horizon = std::max(horizon, height - cells * rise_a_cell);
    cells += 1 + step_growth * cells;
  }
  return horizon - slack_;
}

}  // namespace recto
