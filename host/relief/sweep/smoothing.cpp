#include "host/relief/sweep/smoothing.hpp"

#include "host/base/parallel.hpp"
#include "host/relief/regions.hpp"

namespace recto {
namespace {

constexpr double most_bend_cells = 2;

// Calls change(height, cell) for each cell of each row, and then of each column. `height` points
// into a copy of that line, which has `reach` values that are not a number at each end.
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
  constexpr int reach = 3;
  const auto most_bend = float(most_bend_cells * relief.grid.cell_size());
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

void drop_pinholes(Relief& relief) {
  constexpr double most_share = 3e-4, depth_in_widths = 3;
  const Rect grid = relief.grid.whole();
  const auto step = float(step_in_cells * relief.grid.cell_size());
  const auto is_measured = [&](int cell) { return relief.bases[cell] == HeightBasis::measured; };
  const auto rise = [&](int from, int to) { return relief.heights[to] - relief.heights[from]; };
  const auto are_joined = [&](int a, int b) { return std::abs(rise(a, b)) <= step; };
  for_each_region(grid, is_measured, are_joined, [&](std::span<const int> cells) {
    if (double(cells.size()) > most_share * double(grid.area())) return;
    const double deep = depth_in_widths * std::sqrt(cells.size()) * relief.grid.cell_size();
    int far_above = 0, others = 0;
    for (const int cell : cells) {
      for_each_neighbour(grid, cell, [&](int next) {
        if (is_measured(next) && !are_joined(cell, next))
          ++(rise(cell, next) > deep ? far_above : others);
      });
    }
    if (far_above <= others) return;
    for (const int cell : cells) relief.set(cell, {});
  });
}

void tidy_relief(Relief& relief) {
  constexpr std::size_t small_gap = 400, small_hole = 1500;
  constexpr double least_island_share = 0.002;
  constexpr int rim = 2;
  const Rect grid = relief.grid.whole();
  std::vector<HeightBasis>& bases = relief.bases;
  const auto raise_small = [&](HeightBasis from, std::size_t most_cells, HeightBasis to) {
    const auto is_member = [&](int cell) { return bases[cell] <= from; };
    for_each_region(grid, is_member, [&](std::span<const int> cells) {
      for (const int cell : cells.size() <= most_cells ? cells : cells.first(0)) {
        if (!std::isnan(relief.heights[cell])) bases[cell] = to;
      }
    });
  };
  raise_small(HeightBasis::none, small_hole, HeightBasis::guessed);
  raise_small(HeightBasis::guessed, small_gap, HeightBasis::filled);

  const auto measured = double(std::ranges::count(bases, HeightBasis::measured));
  const auto is_there = [&](int cell) { return bases[cell] != HeightBasis::none; };
  for_each_region(grid, is_there, [&](std::span<const int> cells) {
    const auto own = std::ranges::count_if(
        cells, [&](int cell) { return bases[cell] == HeightBasis::measured; });
    if (double(own) > least_island_share * measured) return;
    for (const int cell : cells) bases[cell] = HeightBasis::none;
  });
  const std::vector<std::uint8_t> to_guessed =
      distances_to(grid, [&](int cell) { return bases[cell] == HeightBasis::guessed; });
  for (std::size_t cell = 0; cell < bases.size(); ++cell) {
    if (to_guessed[cell] <= rim) bases[cell] = std::min(bases[cell], HeightBasis::guessed);
    if (bases[cell] == HeightBasis::none) relief.set(cell, {});
  }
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
