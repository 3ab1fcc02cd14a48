#include "host/io/image/huffman_table.hpp"

#include <bit>

namespace recto {
namespace {

HuffmanStep step_of(std::uint64_t window, int bits, int advance, int last) {
  return {.bits = std::uint8_t(bits),
          .spare_bits = std::uint8_t(64 - bits),
          .advance = std::uint8_t(advance),
          .first_advance = std::uint8_t(advance),
          .last_offset = std::uint16_t(last - (window >> (64 - bits)))};
}

}  // namespace

HuffmanTable::HuffmanTable(std::span<const std::uint8_t, 16> counts, const std::uint8_t* symbols,
                           bool is_dc)
    : is_dc_(is_dc) {
  constexpr int long_bits = 16 - lookup_bits;
  for (int bits = 1; bits <= 16; ++bits) {
    const std::size_t entries = std::size_t{1} << ((bits <= lookup_bits ? lookup_bits : 16) - bits);
    for (int i = 0; i < counts[bits - 1]; ++i)
      codes_.insert(codes_.end(), entries, Code{std::uint8_t(bits), *symbols++});
    if (bits == lookup_bits) first_long_prefix_ = codes_.size();
  }
  long_shift_ = (first_long_prefix_ << long_bits) - first_long_prefix_;
  codes_.resize((std::size_t{1} << 16) - long_shift_);
}

HuffmanTable::Code HuffmanTable::code_at(std::uint64_t window) const {
  const std::size_t prefix = window >> (64 - lookup_bits), longest = window >> (64 - 16);
  return codes_[prefix < first_long_prefix_ ? prefix : longest - long_shift_];
}

HuffmanStep HuffmanTable::single_step(std::uint64_t window) const {
  const Code code = code_at(window);
  const int size = code.symbol & 15, zeros = code.symbol >> 4;
  if (code.bits == 0 || size > 11) return step_of(window, 16, HuffmanStep::bad_code, 0);
  const std::uint64_t rest = window << code.bits;
  // A value that starts with a zero bit is negative.
  const int value = int(rest >> 1 >> (63 - size)) - (((1 << size) - 1) & (int(rest >> 63) - 1));
  const bool ends_block = !is_dc_ && size == 0 && zeros != 15;
  return step_of(window, code.bits + size, ends_block ? HuffmanStep::end_of_block : zeros + 1,
                 value);
}

// A code and its value's sign.
int HuffmanTable::deciding_bits(std::uint64_t window) const {
  const Code code = code_at(window);
  const int size = code.symbol & 15;
  return code.bits == 0 || size > 11 ? 64 : code.bits + (size > 0 ? 1 : 0);
}

void HuffmanTable::tabulate(std::span<HuffmanStep, 1 << lookup_bits> steps, int ones) const {
  const int known_bits = ones + lookup_bits;
  for (std::uint64_t prefix = 0; prefix < steps.size(); ++prefix) {
    const std::uint64_t window = prefix << (64 - lookup_bits), whole = ~(~window >> ones);
    const HuffmanStep first = single_step(whole);
    const std::uint64_t rest = whole << first.bits;
    HuffmanStep& step = steps[prefix];
    if (deciding_bits(whole) > known_bits || first.bits <= ones) {
      const bool is_long = !is_dc_ && ones == 0 && std::countl_one(window) >= long_code_ones;
      step = step_of(window, long_code_ones,
                     is_long ? HuffmanStep::long_code : HuffmanStep::bad_code, 0);
    } else if (is_dc_ || first.advance == HuffmanStep::end_of_block ||
               first.bits + deciding_bits(rest) > known_bits) {
      step = step_of(window, first.bits - ones, first.advance, first.last(whole));
    } else {
      const HuffmanStep second = single_step(rest);
      step = step_of(window, first.bits + second.bits - ones, first.advance + second.advance,
                     second.last(rest));
      step.first_advance = first.advance;
      step.first = std::int16_t(first.last(whole));
    }
  }
}

}  // namespace recto
