// Reliefs whose heights are a formula.
#pragma once

#include "host/relief/relief.hpp"

namespace recto {

inline constexpr double drawn_cell = 0.01;

// It stands at map coordinates and faces south. Its lower left corner is at (500000, 4000000, 100).
inline ViewGrid drawn_wall_image(int width, int height) {
  return {{500'000 + drawn_cell / 2, 4'000'000, 100 + (height - 0.5) * drawn_cell},
          {drawn_cell, 0, 0},
          {0, 0, -drawn_cell},
          width,
          height};
}

inline ReliefGrid drawn_wall(int width, int height) {
  return ReliefGrid(drawn_wall_image(width, height));
}

// A height that is not a number leaves its cell empty.
template <typename Heights>
Relief drawn_relief(const ReliefGrid& grid, const Heights& height_at) {
  Relief relief(grid);
  for (int row = 0; row < grid.height(); ++row) {
    for (int column = 0; column < grid.width(); ++column) {
      const auto height = float(height_at(column, row));
      if (std::isnan(height)) continue;
      relief.set(grid.index(column, row), {height, 0.002F, HeightBasis::measured});
    }
  }
  return relief;
}

}  // namespace recto
