// A JPEG's Huffman code, arranged so that one look-up mostly gives two whole coefficients.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace recto {

// What some bits do to a block. A step of one coefficient holds it twice.
struct HuffmanStep {
  std::uint8_t bits, first_bits;
  std::uint8_t advance, first_advance;  // Along the zigzag. The end of a block is `end_of_block`.
  std::int16_t first, second;
};

// In these functions, `window` holds the coming bits from its top down.
class HuffmanTable {
 public:
  static constexpr int lookup_bits = 11;
  static constexpr int end_of_block = 128;
  static constexpr int bad_code = 64;  // As an advance it leaves the block, but not as its end.

  // `counts[n]` codes are n + 1 bits long. They must form a prefix code.
  HuffmanTable(std::span<const std::uint8_t, 16> counts, const std::uint8_t* symbols);

  // Has no `bits` where the first coefficient is too long for the table.
  const HuffmanStep& quick_step(std::uint64_t window) const {
    return steps_[window >> (64 - lookup_bits)];
  }

  // One coefficient of any length. It also reads the difference of a DC coefficient.
  [[gnu::always_inline]] HuffmanStep single_step(std::uint64_t window) const {
    const Code code = code_at(window);
    const int size = code.symbol & 15, zeros = code.symbol >> 4;
    const auto bits = std::uint8_t(code.bits + size);
    if (code.bits == 0 || size > 11) return {16, 16, bad_code, bad_code, 0, 0};
    const std::uint64_t rest = window << code.bits;
    // A value that starts with a zero bit is negative.
    const auto value =
        std::int16_t((rest >> 1 >> (63 - size)) - (((1 << size) - 1) & (int(rest >> 63) - 1)));
    const std::uint8_t advance = size == 0 && zeros != 15 ? end_of_block : zeros + 1;
    return {bits, bits, advance, advance, value, value};
  }

 private:
  struct Code {
    std::uint8_t bits, symbol;
  };

  // Without a branch, since it is asked when one has just been mispredicted.
  [[gnu::always_inline]] Code code_at(std::uint64_t window) const {
    const std::size_t prefix = window >> (64 - lookup_bits), longest = window >> (64 - 16);
    return codes_[prefix < first_long_prefix_ ? prefix : longest - long_shift_];
  }

  std::array<HuffmanStep, 1 << lookup_bits> steps_{};
  // Short codes by their prefix. Those that come after all of them are here by 16 bits.
  std::vector<Code> codes_;
  std::size_t first_long_prefix_ = 0, long_shift_ = 0;
};

}  // namespace recto
