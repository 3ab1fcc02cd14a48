// The descriptor search, on features that are in memory already.
#include <algorithm>
#include <random>

#include "bench/workloads/workloads.hpp"
#include "host/detect/features.hpp"

namespace recto {

void measure_descriptor_search(const BenchSetup& setup, Scoreboard& board) {
  const int count = setup.rehearses ? 100 : 5000, partners = setup.times(8);
  std::mt19937 engine;
  std::vector<Descriptor> own(count);
  for (Descriptor& descriptor : own) {
    for (std::int32_t& word : descriptor.words) word = std::int32_t(engine() & 0x1F1F1F1F);
  }
  const std::vector<Descriptor> reversed(own.rbegin(), own.rend());
  const std::vector<std::span<const Descriptor>> others(partners, reversed);
  std::vector<std::vector<FeatureMatch>> matches;
  const Measurement row = measure(
      {"descriptor_search", "kernel", "Matching photos of 5,000 features, with copies", "pairs/s"},
      partners, setup.times(5),
      by_the_clock([&] { matches = match_features(setup.backend(), own, others); }));
  const auto is_right = [&](const FeatureMatch& match) {
    return match.first + match.second == count - 1;
  };
  require_right(std::ranges::count_if(matches.back(), is_right) == count, row);
  board.add(row, "memory_copy", 1e-9 * count * sizeof(Descriptor));
}

}  // namespace recto
