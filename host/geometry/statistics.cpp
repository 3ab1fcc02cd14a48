#include "host/geometry/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace recto {
namespace {

std::vector<std::vector<int>> all_subsets(int count, int size) {
  std::vector<std::vector<int>> subsets;
  std::vector<int> subset(size);
  std::iota(subset.begin(), subset.end(), 0);
  while (true) {
    subsets.push_back(subset);
    int place = size - 1;
    while (place >= 0 && subset[place] == count - size + place) --place;
    if (place < 0) return subsets;
    std::iota(subset.begin() + place, subset.end(), subset[place] + 1);
  }
}

}  // namespace

std::vector<std::vector<int>> index_subsets(int count, int size, int most) {
  if (count < size) return {};
  if (log_combinations(count, size) <= std::log(most)) return all_subsets(count, size);

  // The standard fixes the engine's sequence, but not that of its distributions.
  std::mt19937 engine;
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::vector<int>> subsets;
  while (std::ssize(subsets) < most) {
    for (int i = 0; i < size; ++i) std::swap(order[i], order[i + engine() % (count - i)]);
    subsets.emplace_back(order.begin(), order.begin() + size);
  }
  return subsets;
}

double log_combinations(double count, int size) {
  double sum = 0;
  for (int i = 0; i < size; ++i) sum += std::log((count - i) / (i + 1));
  return sum;
}

double lower_median(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

double quantile_of(std::span<double> values, double share) {
  if (values.empty()) return 0;
  const auto place = values.begin() + std::ptrdiff_t(share * double(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

double log_chance_of_gain(double before, double after, double redundancy, int pairs) {
  if (!(after < before)) return 0;
  // The incomplete beta function is a finite sum when its second argument is whole.
  const double left = after / before;
  double sum = 0, term = 1;
  for (int i = 0; i < pairs; ++i) {
    sum += term;
    term *= (redundancy / 2 + i) / (i + 1) * (1 - left);
  }
  return redundancy / 2 * std::log(left) + std::log(std::min(sum, 1e300));
}

}  // namespace recto
