#include "host/io/image/huffman_table.hpp"

namespace recto {

HuffmanTable::HuffmanTable(std::span<const std::uint8_t, 16> counts, const std::uint8_t* symbols) {
  constexpr int long_bits = 16 - lookup_bits;
  for (int bits = 1; bits <= 16; ++bits) {
    const std::size_t entries = std::size_t{1} << ((bits <= lookup_bits ? lookup_bits : 16) - bits);
    for (int i = 0; i < counts[bits - 1]; ++i)
      codes_.insert(codes_.end(), entries, Code{std::uint8_t(bits), *symbols++});
    if (bits == lookup_bits) first_long_prefix_ = codes_.size();
  }
  long_shift_ = (first_long_prefix_ << long_bits) - first_long_prefix_;
  codes_.resize((std::size_t{1} << 16) - long_shift_);

  for (std::uint64_t prefix = 0; prefix < steps_.size(); ++prefix) {
    const std::uint64_t window = prefix << (64 - lookup_bits);
    HuffmanStep step = single_step(window);
    if (step.bits > lookup_bits) continue;
    const HuffmanStep next = single_step(window << step.bits);
    if (step.advance != end_of_block && step.bits + next.bits <= lookup_bits) {
      step.bits += next.bits;
      step.advance += next.advance;
      step.second = next.first;
    }
    steps_[prefix] = step;
  }
}

}  // namespace recto
