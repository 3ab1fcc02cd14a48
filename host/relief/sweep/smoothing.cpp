#include "host/relief/sweep/smoothing.hpp"

#include <functional>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"

namespace recto {
namespace {

// Calls change(heights, cell, place) for each cell of each row, and then of each column. `heights`
// is a copy of that line, with `reach` values that are not a number at each end, and `place` the
// cell's in it.
template <typename Change>
void along_rows_and_columns(Relief& relief, int reach, Change change) {
  constexpr int lines_at_once = 16;  // Columns that share a line of the cache.
  const ReliefGrid& grid = relief.grid;
  for (const bool is_row : {true, false}) {
    const int length = is_row ? grid.width() : grid.height(),
              count = is_row ? grid.height() : grid.width(), padded = length + 2 * reach;
    for_each_in_parallel(parts_of(count, lines_at_once), [&](int part) {
      throw_if_stopped();
      const int first = part * lines_at_once, lines = std::min(lines_at_once, count - first);
      std::vector<float> heights(std::size_t(lines) * padded, NAN);
      const auto for_each_cell = [&](auto visit) {
        for (int i = 0; i < length; ++i) {
          for (int line = 0; line < lines; ++line) {
            visit(&heights[line * padded + reach + i],
                  is_row ? grid.index(i, first + line) : grid.index(first + line, i));
          }
        }
      };
      for_each_cell([&](float* height, std::size_t cell) { *height = relief.heights[cell]; });
      for_each_cell([&](const float* height, std::size_t cell) {
        if (!std::isnan(*height)) change(height, cell);
      });
    });
  }
}

}  // namespace

void smooth_heights(Relief& relief) {
  const int reach = 3;
  const auto most_bend = float(2.0 * relief.grid.cell_size());
  const auto step = float(step_in_cells * relief.grid.cell_size());
  along_rows_and_columns(relief, reach, [&](const float* height, std::size_t cell) {
    float sum = 0, weights = 1;
    for (int i = 1; i <= reach; ++i) {
      const float bend = height[-i] + height[i] - 2 * *height;
      if (!(std::abs(bend) <= most_bend && std::abs(height[i] - height[i - 1]) <= step)) continue;
      sum += bend;
      weights += 2;
    }
    relief.heights[cell] = *height + sum / weights;
  });
}

void widen_sigmas_at_steps(Relief& relief) {
  constexpr int reach = 2;
  const auto step = float(step_in_cells * relief.grid.cell_size());
  along_rows_and_columns(relief, reach, [&](const float* height, std::size_t cell) {
    for (int i = -reach; i <= reach; ++i) {
      const float rise = std::abs(height[i] - *height);
      if (rise > step) relief.sigmas[cell] = std::max(relief.sigmas[cell], 0.55F * rise);
    }
  });
}

}  // namespace recto
