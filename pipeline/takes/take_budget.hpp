// How a take shares out the memory that it may use.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace recto {

struct TakeBudget {
  // The sample, its fits, and the writers' pieces.
  static constexpr std::uint64_t fixed_bytes = 4 << 20;
  // A block of text with its observations, or a chunk with its points and results.
  static constexpr std::uint64_t part_bytes = 4 << 20;
  static constexpr std::size_t chunk_length = 16384;
  // Longer runs would save little: a shuffled take reads each chunk from all of them.
  static constexpr std::uint64_t longest_run_bytes = 24 << 20;
  static constexpr std::uint64_t least_bytes = fixed_bytes + 2 * part_bytes;

  // For records that come in order, and the least for smoothing. They are among the fixed bytes.
  static constexpr std::uint64_t short_run_bytes = 1 << 20;
  static constexpr std::uint64_t most_sorting_bytes = 48 << 20;  // In smoothing's three runs.

  static std::uint64_t wanted_bytes(std::uint64_t file_bytes, int threads, bool smooths) {
    // An observation is about as large as its row, and SLEAP's files are compressed.
    const std::uint64_t most = longest_run_bytes + 2 * part_bytes * threads;
    return least_bytes + (smooths ? 2 * std::min(8 * file_bytes, std::max(most, most_sorting_bytes))
                                  : std::min(8 * file_bytes, most));
  }

  TakeBudget(std::uint64_t bytes, int threads, bool smooths) {
    const std::uint64_t spare = std::max(bytes, least_bytes) - least_bytes;
    const std::uint64_t sorting = smooths ? std::min(spare / 2, most_sorting_bytes) : 0;
    const std::uint64_t free = 2 * part_bytes + spare - sorting;
    run_bytes = std::min(free / 2, longest_run_bytes);
    sample_run_bytes = short_run_bytes + sorting / 3;
    parts_at_once = int(std::min<std::uint64_t>((free - run_bytes) / part_bytes, 2 * threads));
  }

  std::size_t run_bytes, sample_run_bytes;
  int parts_at_once;
};

}  // namespace recto
