#include "host/relief/sweep/gaps.hpp"

#include "host/base/parallel.hpp"
#include "host/relief/regions.hpp"

namespace recto {
namespace {

std::vector<std::uint8_t> distances_to_measured(const Relief& relief) {
  return distances_to(relief.grid.whole(),
                      [&](int cell) { return relief.bases[cell] == HeightBasis::measured; });
}

struct GapEdge {
  float height, sigma, distance;  // The distance is in cells.
};

// The cells at a gap's very edge are the least sure, so one a little further in is taken.
std::optional<GapEdge> edge_towards(const Relief& relief,
                                    const std::vector<std::uint8_t>& distances, int column, int row,
                                    int right, int down) {
  constexpr int overshoot = 2;
  const ReliefGrid& grid = relief.grid;
  const auto cell_after = [&](int moves) -> std::optional<std::size_t> {
    const int x = column + moves * right, y = row + moves * down;
    if (x < 0 || y < 0 || x >= grid.width() || y >= grid.height()) return std::nullopt;
    return grid.index(x, y);
  };
  for (int moves = 0; const std::optional<std::size_t> cell = cell_after(moves);) {
    if (distances[*cell] > 0) {
      moves += distances[*cell];
      continue;
    }
    const std::optional<std::size_t> further = cell_after(moves + overshoot);
    const std::size_t taken = further && distances[*further] == 0 ? *further : *cell;
    return GapEdge{relief.heights[taken], relief.sigmas[taken],
                   float(moves) * (right != 0 && down != 0 ? 1.414F : 1)};
  }
  return std::nullopt;
}

// Weights of one over the distance interpolate linearly between opposite edges. Edges on another
// level than the median's, such as a column's beside a blank wall, count only in the sigma.
ReliefSample between_edges(std::span<GapEdge> edges, float cell_size) {
  const float same_level_cells = 3.0, steepest_slope = 0.3, sigma_slope = 0.05;
  constexpr std::size_t surrounding_edges = 5;
  for (auto edge = edges.begin(); edge != edges.end(); ++edge)
    std::iter_swap(edge, std::ranges::min_element(edge, edges.end(), {}, &GapEdge::height));
  float weights = 0;
  for (const GapEdge& edge : edges) weights += 1 / std::sqrt(edge.distance);
  const GapEdge* median = edges.data();
  for (float sum = 0; (sum += 1 / std::sqrt(median->distance)) < weights / 2;) ++median;

  float rise = 0, own_weights = 0, squares = 0, nearest = INFINITY;
  for (const GapEdge& edge : edges) {
    const float offset = edge.height - median->height;
    squares += (offset * offset + edge.sigma * edge.sigma) / std::sqrt(edge.distance);
    nearest = std::min(nearest, edge.distance);
    if (std::abs(offset) >
        cell_size * (same_level_cells + steepest_slope * std::min(edge.distance, median->distance)))
      continue;
    rise += offset / edge.distance;
    own_weights += 1 / edge.distance;
  }
  const float unseen = sigma_slope * nearest * cell_size;
  return {median->height + rise / own_weights, std::sqrt(squares / weights + unseen * unseen),
          edges.size() >= surrounding_edges ? HeightBasis::filled : HeightBasis::guessed};
}

}  // namespace

void drop_specks(Relief& relief) {
  const std::size_t least_cells = 80;
  const auto step = float(2.0 * relief.grid.cell_size());
  for_each_region(
      relief.grid.whole(), [&](int cell) { return relief.bases[cell] == HeightBasis::measured; },
      [&](int a, int b) { return std::abs(relief.heights[a] - relief.heights[b]) <= step; },
      [&](std::span<const int> cells) {
        if (cells.size() >= least_cells) return;
        for (const int cell : cells) relief.set(cell, {});
      });
}

std::vector<std::uint8_t> inherit_heights(Relief& relief, const Relief& coarser,
                                          const std::vector<std::uint8_t>& ages) {
  const int oldest = 2, window_reach = 3;
  const ReliefGrid& grid = relief.grid;
  std::vector<std::uint8_t> own_ages(grid.size());
  for (int age = 1; age <= oldest; ++age) {
    const std::vector<std::uint8_t> distances = distances_to_measured(relief);
    for_each_in_parallel(grid.height(), [&](int row) {
      for (int column = 0; column < grid.width(); ++column) {
        const std::size_t cell = grid.index(column, row),
                          parent = coarser.grid.index(column / 2, row / 2);
        if (distances[cell] <= window_reach << age || ages[parent] != age - 1 ||
            coarser.bases[parent] != HeightBasis::measured)
          continue;
        relief.set(cell, coarser.sample(column / 2.0 - 0.25, row / 2.0 - 0.25));
        own_ages[cell] = age;
      }
    });
  }
  return own_ages;
}

void fill_gaps(Relief& relief, const Relief& coarser) {
  constexpr int beside_measured = 4;
  const ReliefGrid& grid = relief.grid;
  const std::vector<std::uint8_t> distances = distances_to_measured(relief);
  for_each_in_parallel(grid.height(), [&](int row) {
    throw_if_stopped();
    for (int column = 0; column < grid.width(); ++column) {
      const std::size_t cell = grid.index(column, row);
      const ReliefSample before = coarser.at(coarser.grid.index(column / 2, row / 2));
      if (distances[cell] == 0 ||
          (before.basis == HeightBasis::none && distances[cell] > beside_measured))
        continue;
      std::array<GapEdge, 8> edges{};
      std::size_t count = 0;
      for (int way = 0; way < 9; ++way) {
        if (way == 4) continue;
        if (const auto edge =
                edge_towards(relief, distances, column, row, way % 3 - 1, way / 3 - 1))
          edges[count++] = *edge;
      }
      if (count > 0) {
        relief.set(cell, between_edges({edges.data(), count}, float(grid.cell_size())));
      } else if (before.basis != HeightBasis::none) {
        relief.set(cell, {before.height, before.sigma, HeightBasis::guessed});
      }
    }
  });
}

}  // namespace recto
