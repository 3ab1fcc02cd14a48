// The one consensus search: models through minimal samples of the data, ranked by a robust cost.
// It is the same on every run and machine.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "host/base/stop.hpp"
#include "host/geometry/statistics.hpp"

namespace recto {

struct Sampling {
  int count = 0, size = 0;  // Of the data, and of a sample.
  int most_trials = 0;      // Every sample is tried where there are no more than this.
  std::size_t kept = 1;     // How many of the best models are wanted.
  std::function<double(double least_cost)> trials_needed;  // May end the search early.
};

template <typename Data>
[[nodiscard]] auto picked(const Data& data, const std::vector<int>& sample) {
  std::vector<typename Data::value_type> result;
  result.reserve(sample.size());
  for (const int index : sample) result.push_back(data[index]);
  return result;
}

template <typename Model>
struct Scored {
  Model model;
  double cost;
};

// `models_of` takes a sample's indices and gives any number of models. The result has the least
// cost first, and of equals the earliest. A model whose cost is not finite is dropped.
template <typename Model, typename Solver, typename Cost>
[[nodiscard]] std::vector<Scored<Model>> consensus(const Sampling& sampling, Solver models_of,
                                                   Cost cost_of) {
  std::vector<Scored<Model>> best;
  int trials = 0;
  for (const std::vector<int>& sample :
       index_subsets(sampling.count, sampling.size, sampling.most_trials)) {
    throw_if_stopped();
    for (Model& model : models_of(sample)) {
      const double cost = cost_of(model);
      if (!std::isfinite(cost)) continue;
      const auto place = std::ranges::upper_bound(best, cost, {}, &Scored<Model>::cost);
      if (std::size_t(place - best.begin()) == sampling.kept) continue;
      best.insert(place, {std::move(model), cost});
      if (best.size() > sampling.kept) best.pop_back();
    }
    ++trials;
    if (sampling.trials_needed && !best.empty() && trials >= sampling.trials_needed(best[0].cost))
      break;
  }
  return best;
}

}  // namespace recto
