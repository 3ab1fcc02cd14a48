#pragma once

#include <span>
#include <vector>

namespace recto {

// Viterbi's algorithm: a column for each row of costs, where every change of column has its cost.
[[nodiscard]] std::vector<std::size_t> cheapest_path(std::span<const std::vector<double>> table,
                                                     double change_cost);

}  // namespace recto
