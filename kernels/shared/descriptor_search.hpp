// The heavy step of matching photos: for each descriptor of one, the two nearest of another's.
//
// |q - c|^2 = |q|^2 - 2 * (q . c - |c|^2 / 2), so the search is a product of two byte matrices. It
// is exact, and every backend gives the same result.
#pragma once

#include <cstddef>

#include "kernels/shared/scalar.hpp"

namespace recto {

inline constexpr int descriptor_words = 32;

// 128 bytes. None is above 127 and their length is below 256, so a whole product fits 16 bits.
struct alignas(16) Descriptor {
  std::int32_t words[descriptor_words];
};

inline constexpr int queries_per_task = 64;
inline constexpr int most_candidates = 1 << 15;

// The descriptors of one photo, among which a task's queries are looked for.
struct DescriptorTask {
  int first_candidate, candidate_count;
};

// q . c - |c|^2 / 2 above the candidate's place in its task, so that one comparison ranks both.
inline constexpr std::int32_t no_candidate = INT32_MIN;
HOST_DEVICE int candidate_of(std::int32_t rank) { return rank & (most_candidates - 1); }
HOST_DEVICE int closeness_of(std::int32_t rank) { return rank >> 15; }

struct DescriptorSearch {
  const Descriptor* descriptors = nullptr;
  const std::int32_t* half_squares = nullptr;  // |c|^2 / 2 of each.
  int descriptor_count = 0;
  const DescriptorTask* tasks = nullptr;
  int task_count = 0;
  const std::int32_t* queries = nullptr;               // Indices of descriptors, task by task.
  std::int32_t *nearest = nullptr, *second = nullptr;  // A rank for each query.

  HOST_DEVICE std::size_t query_count() const { return std::size_t(task_count) * queries_per_task; }
};

// Adds the products of four bytes. A vector may keep its sums in parts, until total_of().
HOST_DEVICE std::int32_t add_products(std::int32_t sum, std::int32_t bytes, std::int32_t others) {
#ifdef __CUDA_ARCH__
  return __dp4a(bytes, others, sum);
#else
  for (int bit = 0; bit < 32; bit += 8) sum += (bytes >> bit & 255) * (others >> bit & 255);
  return sum;
#endif
}
HOST_DEVICE std::int32_t total_of(std::int32_t sum) { return sum; }

// Each word of a candidate that is loaded serves this many queries in every lane.
inline constexpr int queries_per_lane = 2;

template <typename Int>
struct QueryLanes {
  Int words[descriptor_words][queries_per_lane];
  Int nearest[queries_per_lane], second[queries_per_lane];

  // Several candidates at once keep the multipliers busy.
  template <int Count>
  HOST_DEVICE void compare(const Descriptor* candidates, const std::int32_t* half_squares,
                           int first) {
    Int sums[Count][queries_per_lane];
    RECTO_UNROLL
    for (int i = 0; i < Count * queries_per_lane; ++i) sums[i % Count][i / Count] = 0;
    RECTO_UNROLL_ON_CARD
    for (int word = 0; word < descriptor_words; ++word) {
      RECTO_UNROLL
      for (int i = 0; i < Count * queries_per_lane; ++i) {
        Int& sum = sums[i % Count][i / Count];
        sum = add_products(sum, words[word][i / Count],
                           Int(candidates[first + i % Count].words[word]));
      }
    }
    RECTO_UNROLL
    for (int i = 0; i < Count * queries_per_lane; ++i) {
      const int candidate = first + i % Count, query = i / Count;
      Int rank = (total_of(sums[i % Count][query]) << 15) +
                 Int(candidate - half_squares[candidate] * most_candidates);
      second[query] = greater(second[query], lesser(nearest[query], rank));
      nearest[query] = greater(nearest[query], rank);
    }
  }
};

// Searches for queries_per_lane queries in each lane, from that place among all on.
template <typename Int>
HOST_DEVICE void search_descriptors(const DescriptorSearch& search, std::size_t first_query) {
  constexpr int lane_bytes = sizeof(std::int32_t), lanes = sizeof(Int) / lane_bytes, at_once = 4;
  QueryLanes<Int> queries;
  RECTO_UNROLL
  for (int query = 0; query < queries_per_lane; ++query) {
    const std::int32_t* indices = search.queries + first_query + query * lanes;
    RECTO_UNROLL_ON_CARD
    for (int word = 0; word < descriptor_words; ++word) {
      std::int32_t across[lanes];
      for (int lane = 0; lane < lanes; ++lane)
        across[lane] = search.descriptors[indices[lane]].words[word];
      queries.words[word][query] = load_at<Int>(across);
    }
    queries.nearest[query] = queries.second[query] = no_candidate;
  }
  const DescriptorTask task = search.tasks[first_query / queries_per_task];
  const Descriptor* candidates = search.descriptors + task.first_candidate;
  const std::int32_t* half_squares = search.half_squares + task.first_candidate;
  int next = 0;
  for (; next + at_once <= task.candidate_count; next += at_once)
    queries.template compare<at_once>(candidates, half_squares, next);
  for (; next < task.candidate_count; ++next)
    queries.template compare<1>(candidates, half_squares, next);
  RECTO_UNROLL
  for (int query = 0; query < queries_per_lane; ++query) {
    store_at(search.nearest + first_query + query * lanes, queries.nearest[query]);
    store_at(search.second + first_query + query * lanes, queries.second[query]);
  }
}

}  // namespace recto
