// Regions of a grid that hang together, and distances in it. A cell is numbered by rows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/base/stop.hpp"
#include "kernels/shared/pixels.hpp"

namespace recto {

inline bool is_on_edge(const Rect& grid, int cell) {
  const int x = cell % grid.width, y = cell / grid.width;
  return x == 0 || y == 0 || x == grid.width - 1 || y == grid.height - 1;
}

// The four that share a side with it.
template <typename Visit>
void for_each_neighbour(const Rect& grid, int cell, Visit visit) {
  const int x = cell % grid.width;
  if (x > 0) visit(cell - 1);
  if (x + 1 < grid.width) visit(cell + 1);
  if (cell >= grid.width) visit(cell - grid.width);
  if (cell + grid.width < grid.area()) visit(cell + grid.width);
}

// Visits the cells of each region of members in which neighbours are joined. `visit` may change
// what holds for those cells.
template <typename IsMember, typename AreJoined, typename Visit>
void for_each_region(const Rect& grid, IsMember is_member, AreJoined are_joined, Visit visit) {
  std::vector<bool> is_taken(grid.area());
  std::vector<int> cells;
  cells.reserve(grid.area());  // It is not copied as it grows, and only what is used is resident.
  for (int seed = 0; seed < grid.area(); ++seed) {
    if (is_taken[seed] || !is_member(seed)) continue;
    is_taken[seed] = true;
    cells = {seed};
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i % 65536 == 0) throw_if_stopped();
      const int cell = cells[i];
      for_each_neighbour(grid, cell, [&](int next) {
        if (is_taken[next] || !is_member(next) || !are_joined(cell, next)) return;
        is_taken[next] = true;
        cells.push_back(next);
      });
    }
    visit(std::span<const int>(cells));
  }
}

template <typename IsMember, typename Visit>
void for_each_region(const Rect& grid, IsMember is_member, Visit visit) {
  for_each_region(
      grid, is_member, [](int, int) { return true; }, visit);
}

// For each cell, the moves of a king to the nearest member. It stops at 255.
template <typename IsMember>
std::vector<std::uint8_t> distances_to(const Rect& grid, IsMember is_member) {
  std::vector<std::uint8_t> distances(grid.area());
  for (int cell = 0; cell < grid.area(); ++cell) distances[cell] = is_member(cell) ? 0 : UINT8_MAX;
  const int width = grid.width;
  for (const int way : {1, -1}) {
    for (int i = 0; i < grid.height; ++i) {
      throw_if_stopped();
      std::uint8_t* row = &distances[std::size_t(way > 0 ? i : grid.height - 1 - i) * width];
      const std::uint8_t* last_row = i > 0 ? row - std::ptrdiff_t{way} * width : row;
      for (int j = 0, last = UINT8_MAX; j < width; ++j) {
        const int x = way > 0 ? j : width - 1 - j;
        const int near = lesser(lesser(last_row[greater(x - 1, 0)], last_row[x]),
                                last_row[lesser(x + 1, width - 1)]);
        row[x] = last = lesser<int>(row[x], lesser(near, last) + 1);
      }
    }
  }
  return distances;
}

}  // namespace recto
