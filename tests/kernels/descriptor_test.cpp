#include <algorithm>
#include <cmath>
#include <random>

#include "kernels/shared/descriptor_search.hpp"
#include "tests/kernels/backends.hpp"

namespace recto {
namespace {

class Descriptors : public test::OnEveryBackend {};

std::uint8_t* bytes_of(Descriptor& descriptor) {
  return reinterpret_cast<std::uint8_t*>(descriptor.words);
}

int square_between(Descriptor a, Descriptor b) {
  int square = 0;
  for (int i = 0; i < 128; ++i)
    square += (bytes_of(a)[i] - bytes_of(b)[i]) * (bytes_of(a)[i] - bytes_of(b)[i]);
  return square;
}

// They are as long as is allowed, and some have all their length in four bytes of one word.
std::vector<Descriptor> longest_descriptors(int count) {
  std::mt19937 engine;
  std::vector<Descriptor> descriptors(count);
  for (int index = 0; index < count; ++index) {
    Descriptor& descriptor = descriptors[index];
    if (index % 17 == 0) descriptor.words[index % 3] = 0x7F7F7F7F;
    while (square_between(descriptor, {}) < 254 * 254) {
      std::uint8_t& byte = bytes_of(descriptor)[engine() % 128];
      byte = std::min(byte + 1, 127);
    }
  }
  return descriptors;
}

TEST_P(Descriptors, FindsTheTwoNearestAsAPlainSearchDoes) {
  const std::vector<Descriptor> descriptors = longest_descriptors(200);
  std::vector<std::int32_t> half_squares, queries;
  half_squares.reserve(descriptors.size());
  for (const Descriptor& descriptor : descriptors)
    half_squares.push_back(square_between(descriptor, {}) / 2);
  const std::vector<DescriptorTask> tasks{{0, 200}, {50, 103}, {7, 2}, {9, 1}, {0, 0}};
  queries.resize(tasks.size() * queries_per_task);
  for (std::size_t i = 0; i < queries.size(); ++i) queries[i] = int(i * 37 % 200);
  std::vector<std::int32_t> nearest(queries.size()), second(queries.size());

  backend().search(DescriptorSearch{descriptors.data(), half_squares.data(), 200, tasks.data(),
                                    int(tasks.size()), queries.data(), nearest.data(),
                                    second.data()});

  for (std::size_t i = 0; i < queries.size(); ++i) {
    const DescriptorTask task = tasks[i / queries_per_task];
    const auto square_to = [&](int candidate) {
      return square_between(descriptors[queries[i]], descriptors[task.first_candidate + candidate]);
    };
    std::vector<int> squares(task.candidate_count);
    for (int candidate = 0; candidate < task.candidate_count; ++candidate)
      squares[candidate] = square_to(candidate);
    std::ranges::sort(squares);
    for (int place = 0; place < 2; ++place) {
      const std::int32_t rank = place == 0 ? nearest[i] : second[i];
      ASSERT_EQ(rank == no_candidate, place >= task.candidate_count) << i;
      if (rank == no_candidate) continue;
      // Each half square is rounded down.
      EXPECT_NEAR(square_to(candidate_of(rank)), squares[place], 1) << i;
      EXPECT_NEAR(2 * (half_squares[queries[i]] - closeness_of(rank)), squares[place], 2) << i;
    }
  }
}

RUN_ON_EVERY_BACKEND(Descriptors);

}  // namespace
}  // namespace recto
