// The Huffman codes of one deflate block (RFC 1951), and the writing of its bits.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "host/base/newer_instructions.hpp"

namespace recto {

static_assert(std::endian::native == std::endian::little);

// First bit lowest.
struct BitString {
  std::uint32_t bits = 0, count = 0;

  BitString then(BitString next) const { return {bits | next.bits << count, count + next.count}; }
};

class BitWriter {
 public:
  // It may touch 8 bytes past the last that it writes.
  explicit BitWriter(char* out) : out_(out) {}

  // At most 56 bits.
  void put(std::uint64_t bits, unsigned count) {
    pending_ |= bits << pending_count_;
    pending_count_ += count;
    std::memcpy(out_, &pending_, sizeof pending_);
    out_ += pending_count_ / 8;
    pending_ >>= pending_count_ & ~7U;
    pending_count_ %= 8;
  }
  void put(BitString string) { put(string.bits, string.count); }
  void fill_byte() { put(0, -pending_count_ % 8); }
  char* end() const { return out_; }

 private:
  char* out_;
  std::uint64_t pending_ = 0;
  unsigned pending_count_ = 0;
};

struct SymbolCounts {
  std::array<std::uint64_t, 286> literals_and_lengths{};
  std::array<std::uint64_t, 30> distances{};
};

class DeflateCodes {
 public:
  static constexpr int longest_literal_bits = 14;  // So that four fit one call of put().
  static constexpr int longest_repeat = 258;

  // Every symbol gets a code, since the counts may be of a sample that missed it.
  explicit DeflateCodes(const SymbolCounts& counts);

  [[nodiscard]] static int length_symbol(int bytes);

  BitString literal(int byte) const { return literals_and_lengths_[byte]; }
  BitString length(int bytes) const;  // With its extra bits.
  BitString distance_symbol(int symbol) const { return distances_[symbol]; }

  [[nodiscard]] BitWriter begin_block(char* start) const;
  // The block is not final, and is made to end on a whole byte. Returns that end.
  [[nodiscard]] char* end_block(BitWriter out) const;

 private:
  std::array<BitString, 286> literals_and_lengths_;
  std::array<BitString, 30> distances_;
};

}  // namespace recto
