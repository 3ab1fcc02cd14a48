#include "host/markers/misfit/cheapest_path.hpp"

#include <algorithm>

namespace recto {

std::vector<std::size_t> cheapest_path(std::span<const std::vector<double>> table,
                                       double change_cost) {
  std::vector<double> costs(table[0].size());
  std::vector<std::vector<std::size_t>> came_from;
  for (const std::vector<double>& row : table) {
    const std::size_t best = std::ranges::min_element(costs) - costs.begin();
    const double changed = costs[best] + change_cost;
    std::vector<std::size_t>& from = came_from.emplace_back();
    for (std::size_t state = 0; state < row.size(); ++state) {
      from.push_back(costs[state] <= changed ? state : best);
      costs[state] = std::min(costs[state], changed) + row[state];
    }
  }
  std::vector<std::size_t> path(table.size());
  std::size_t state = std::ranges::min_element(costs) - costs.begin();
  for (std::size_t at = path.size(); at-- > 0; state = came_from[at][state]) path[at] = state;
  return path;
}

}  // namespace recto
