// Reading Huffman codes from any bit of a scan.
#pragma once

#include "kernels/cuda/jpeg/scan.hpp"
#include "kernels/cuda/launch.cuh"

namespace recto {

// It loads one word ahead, so that a code seldom waits for memory.
class BitReader {
 public:
  ON_CARD BitReader(const unsigned* words, unsigned bit)
      : words_(words),
        bit_(bit),
        current_(__ldg(words + bit / 32)),
        next_(__ldg(words + bit / 32 + 1)),
        ahead_(__ldg(words + bit / 32 + 2)) {}

  ON_CARD unsigned bit() const { return bit_; }
  // The coming 32 bits, from the top down.
  ON_CARD unsigned window() const { return __funnelshift_l(next_, current_, bit_); }

  ON_CARD void skip(unsigned count) {
    const unsigned before = bit_;
    bit_ += count;
    if (((bit_ ^ before) & 32) == 0) return;
    current_ = next_;
    next_ = ahead_;
    ahead_ = __ldg(words_ + bit_ / 32 + 2);
  }

 private:
  const unsigned* words_;
  unsigned bit_, current_, next_, ahead_;
};

ON_CARD CodeStep look_up(const CodeTable& table, unsigned window) {
  const CodeStep step = table.by_prefix[window >> (32 - CodeTable::lookup_bits)];
  if (step.packed != 0) return step;
  int longer = 0;
  RECTO_UNROLL
  for (const unsigned end : table.ends) longer += window >> 16 >= end ? 1 : 0;
  if (longer == CodeTable::longer_lengths) return table.by_rank[256];
  return table
      .by_rank[int(window >> (31 - CodeTable::lookup_bits - longer)) + table.to_rank[longer]];
}

// A value that starts with a zero bit is negative.
ON_CARD int value_of(CodeStep step, unsigned window) {
  const unsigned all = (1U << step.value_bits()) - 1, value = window >> (32 - step.bits()) & all;
  return int(2 * value > all ? value : value - all);
}

// With all threads of the block. They must meet before they read it.
template <typename T>
ON_CARD void copy_to_shared(const T& from, T& to) {
  for (unsigned i = threadIdx.x; i < sizeof(T) / sizeof(uint4); i += blockDim.x) {
    reinterpret_cast<uint4*>(&to)[i] = reinterpret_cast<const uint4*>(&from)[i];
  }
}

}  // namespace recto
