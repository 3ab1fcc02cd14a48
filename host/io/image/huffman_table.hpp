// A JPEG's Huffman code, arranged so that one look-up mostly gives two coefficients.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace recto {

// What some bits do to a block. A step of one coefficient has it as its last.
struct HuffmanStep {
  // Special advances. A bad code leaves the block, and so does one that no table holds.
  static constexpr int bad_code = 65, long_code = 129, end_of_block = 193;

  std::uint8_t bits, spare_bits;        // They add up to 64.
  std::uint8_t advance, first_advance;  // Along the zigzag.
  std::int16_t first;
  std::uint16_t last_offset;

  // The table need not hold the last value's low bits, since the value rises with them.
  std::uint16_t last(std::uint64_t window) const { return (window >> spare_bits) + last_offset; }
};

// In these functions, `window` holds the coming bits from its top down.
class HuffmanTable {
 public:
  static constexpr int lookup_bits = 11;
  // Long codes begin with so many ones. Those are a step of their own, which leads to another
  // table.
  static constexpr int long_code_ones = 17 - lookup_bits;

  // `counts[n]` codes are n + 1 bits long. They must form a prefix code.
  HuffmanTable(std::span<const std::uint8_t, 16> counts, const std::uint8_t* symbols, bool is_dc);

  // The step for each value of a window's top bits, when so many ones have been passed over.
  void tabulate(std::span<HuffmanStep, 1 << lookup_bits> steps, int ones) const;

  // One coefficient of any length, or the difference of a DC coefficient.
  HuffmanStep single_step(std::uint64_t window) const;

 private:
  struct Code {
    std::uint8_t bits, symbol;
  };

  Code code_at(std::uint64_t window) const;
  int deciding_bits(std::uint64_t window) const;

  // Short codes by their prefix. Those that come after all of them are here by 16 bits.
  std::vector<Code> codes_;
  std::size_t first_long_prefix_ = 0, long_shift_ = 0;
  bool is_dc_;
};

}  // namespace recto
