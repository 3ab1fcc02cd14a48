#include <cmath>
#include <numeric>

#include "host/detect/detail/sift.hpp"
#include "host/detect/features.hpp"

namespace recto {
namespace {

// A match counts only if the next best is clearly worse, which leaves out what repeats.
constexpr float distinctness = 0.8F;

// Searches between several sets of descriptors, which go to the backend together.
class DescriptorSets {
 public:
  struct Range {
    int first = 0, count = 0;
  };

  Range add(std::span<const Descriptor> set) {
    const Range range{int(descriptors_.size()), int(set.size())};
    descriptors_.insert(descriptors_.end(), set.begin(), set.end());
    for (const Descriptor& descriptor : set) {
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(descriptor.words);
      int square = 0;
      for (std::size_t i = 0; i < sizeof descriptor; ++i) square += bytes[i] * bytes[i];
      half_squares_.push_back(square / 2);
    }
    return range;
  }

  // Returns the place of the first answer. `chosen` count from the start of their set.
  std::size_t ask(Range set, const std::vector<int>& chosen, Range candidates) {
    const std::size_t first = queries_.size();
    for (const int index : chosen) queries_.push_back(set.first + index);
    queries_.resize(rounded_up(queries_.size(), queries_per_task), set.first);
    tasks_.resize(queries_.size() / queries_per_task, {candidates.first, candidates.count});
    return first;
  }

  // Answers what has been asked since the last time.
  std::vector<NearestDescriptors> answer(Backend& backend) {
    std::vector<std::int32_t> nearest(queries_.size()), second(queries_.size());
    backend.search(DescriptorSearch{descriptors_.data(), half_squares_.data(),
                                    int(descriptors_.size()), tasks_.data(), int(tasks_.size()),
                                    queries_.data(), nearest.data(), second.data()});
    std::vector<NearestDescriptors> answers(queries_.size());
    for (std::size_t i = 0; i < answers.size(); ++i) {
      const auto take = [&](std::int32_t rank, int& index, float& distance) {
        if (rank == no_candidate) return;
        const int square = 2 * (half_squares_[queries_[i]] - closeness_of(rank));
        index = candidate_of(rank);
        distance = std::sqrt(float(std::max(square, 0))) / descriptor_length;
      };
      take(nearest[i], answers[i].nearest, answers[i].nearest_distance);
      take(second[i], answers[i].second, answers[i].second_distance);
    }
    queries_.clear(), tasks_.clear();
    return answers;
  }

 private:
  std::vector<Descriptor> descriptors_;
  std::vector<std::int32_t> half_squares_, queries_;
  std::vector<DescriptorTask> tasks_;
};

std::vector<int> indices_below(std::size_t count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

bool is_distinct(const NearestDescriptors& found) {
  return found.second >= 0 && found.nearest_distance < distinctness * found.second_distance;
}

}  // namespace

std::vector<NearestDescriptors> nearest_descriptors(Backend& backend,
                                                    std::span<const Descriptor> queries,
                                                    std::span<const Descriptor> candidates) {
  DescriptorSets sets;
  const DescriptorSets::Range asked = sets.add(queries);
  sets.ask(asked, indices_below(queries.size()), sets.add(candidates));
  std::vector<NearestDescriptors> answers = sets.answer(backend);
  answers.resize(queries.size());
  return answers;
}

// Few features pass the first test, so only those that they chose are searched for the other way.
std::vector<std::vector<FeatureMatch>> match_features(
    Backend& backend, std::span<const Descriptor> first,
    std::span<const std::span<const Descriptor>> others) {
  DescriptorSets sets;
  const DescriptorSets::Range own = sets.add(first);
  const std::vector<int> all = indices_below(first.size());
  std::vector<DescriptorSets::Range> ranges;
  std::vector<std::size_t> places;
  for (const std::span<const Descriptor> other : others)
    places.push_back(sets.ask(own, all, ranges.emplace_back(sets.add(other))));
  const std::vector<NearestDescriptors> forward = sets.answer(backend);

  std::vector<std::vector<FeatureMatch>> matches(others.size());
  for (std::size_t other = 0; other < others.size(); ++other) {
    std::vector<int> chosen;
    for (const int feature : all) {
      const NearestDescriptors& found = forward[places[other] + feature];
      if (is_distinct(found))
        matches[other].push_back({feature, chosen.emplace_back(found.nearest)});
    }
    places[other] = sets.ask(ranges[other], chosen, own);
  }
  const std::vector<NearestDescriptors> back = sets.answer(backend);
  for (std::size_t other = 0; other < others.size(); ++other) {
    std::vector<FeatureMatch> mutual;
    const NearestDescriptors* found = back.data() + places[other];
    for (const FeatureMatch& match : matches[other]) {
      if (is_distinct(*found) && found->nearest == match.first) mutual.push_back(match);
      ++found;
    }
    matches[other] = std::move(mutual);
  }
  return matches;
}

}  // namespace recto
