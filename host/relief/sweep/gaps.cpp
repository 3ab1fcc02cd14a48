#include "host/relief/sweep/gaps.hpp"

#include "host/base/parallel.hpp"
#include "host/relief/regions.hpp"

namespace recto {
namespace {

constexpr int narrow_gap = 4;  // In cells.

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
// level than the main one's, such as a column's beside a blank wall, count only in the sigma.
ReliefSample between_edges(std::span<GapEdge> edges, float width, float cell_size) {
  constexpr float same_level_cells = 3.0F, steepest_slope = 0.3F, sigma_slope = 0.03F;
  constexpr float lower_share = 0.28F, steep_spread = 0.5F, step_spread_cells = 10;
  constexpr std::size_t surrounding_edges = 5;
  for (auto edge = edges.begin(); edge != edges.end(); ++edge)
    std::iter_swap(edge, std::ranges::min_element(edge, edges.end(), {}, &GapEdge::height));
  float weights = 0;
  for (const GapEdge& edge : edges) weights += 1 / std::sqrt(edge.distance);
  const GapEdge* usual = edges.data();
  for (float sum = 0; (sum += 1 / std::sqrt(usual->distance)) < lower_share * weights;) ++usual;

  std::size_t own_edges = 0;
  float rise = 0, own_weights = 0, squares = 0;
  for (const GapEdge& edge : edges) {
    const float offset = edge.height - usual->height;
    squares += (offset * offset + edge.sigma * edge.sigma) / std::sqrt(edge.distance);
    if (std::abs(offset) >
        cell_size * (same_level_cells + steepest_slope * std::min(edge.distance, usual->distance)))
      continue;
    rise += offset / edge.distance;
    own_weights += 1 / edge.distance;
    ++own_edges;
  }
  const float unseen = sigma_slope * width * cell_size;
  // Where in a wide gap a step lies is not known.
  const bool hides_step =
      width > narrow_gap && own_edges + 1 < edges.size() &&
      squares / weights > std::pow((step_spread_cells + steep_spread * width) * cell_size, 2);
  return {usual->height + rise / own_weights, std::sqrt(squares / weights + unseen * unseen),
          edges.size() >= surrounding_edges && !hides_step ? HeightBasis::filled
                                                           : HeightBasis::guessed};
}

// Each square of four cells has the lowest of them, if most are measured.
Relief halved_relief(const Relief& relief) {
  const ReliefGrid& grid = relief.grid;
  Relief half(grid.reduced(2));
  for_each_in_parallel(half.grid.height(), [&](int row) {
    for (int column = 0; column < half.grid.width(); ++column) {
      ReliefSample lowest;
      int measured = 0;
      for (int corner = 0; corner < 4; ++corner) {
        const ReliefSample own =
            relief.at(grid.index(std::min(2 * column + corner % 2, grid.width() - 1),
                                 std::min(2 * row + corner / 2, grid.height() - 1)));
        if (own.basis != HeightBasis::measured) continue;
        if (++measured == 1 || own.height < lowest.height) lowest = own;
      }
      if (measured > 2) half.set(half.grid.index(column, row), lowest);
    }
  });
  return half;
}

}  // namespace

// Wide gaps are filled at half the size, which is quicker and evens out the noise of their edges.
void fill_gaps(Relief& relief) {
  constexpr int least_side = 16;
  const ReliefGrid& grid = relief.grid;
  std::optional<Relief> half;
  if (std::min(grid.width(), grid.height()) >= least_side)
    fill_gaps(half.emplace(halved_relief(relief)));
  const std::vector<std::uint8_t> distances = distances_to_measured(relief);
  for_each_in_parallel(grid.height(), [&](int row) {
    throw_if_stopped();
    for (int column = 0; column < grid.width(); ++column) {
      const std::size_t cell = grid.index(column, row);
      if (distances[cell] == 0) continue;
      if (half && distances[cell] > narrow_gap) {
        relief.set(cell, half->sample(column / 2.0 - 0.25, row / 2.0 - 0.25));
        if (relief.bases[cell] != HeightBasis::none) continue;
      }
      std::array<GapEdge, 8> edges{};
      std::size_t count = 0;
      float width = INFINITY;
      for (const auto& [right, down] : {std::pair(1, 0), {1, 1}, {0, 1}, {-1, 1}}) {
        const std::size_t first = count;
        for (const int way : {1, -1}) {
          if (const auto edge =
                  edge_towards(relief, distances, column, row, way * right, way * down))
            edges[count++] = *edge;
        }
        // With one edge it is extrapolated, which is less sure.
        if (count > first)
          width = std::min(width, edges[first].distance +
                                      (count > first + 1 ? edges[first + 1].distance
                                                         : 3 * edges[first].distance + narrow_gap));
      }
      if (count > 0)
        relief.set(cell, between_edges({edges.data(), count}, width, float(grid.cell_size())));
    }
  });
}

}  // namespace recto
