#include "host/io/image/deflate_codes.hpp"

#include <algorithm>
#include <utility>

namespace recto {
namespace {

constexpr int end_of_block_symbol = 256, longest_distance_bits = 10;

// Huffman's algorithm with two queues. Raising the least count flattens the tree until it is
// shallow enough.
template <std::size_t Symbols>
std::array<int, Symbols> code_lengths(const std::array<std::uint64_t, Symbols>& counts, int most) {
  constexpr int symbols = Symbols, nodes = 2 * symbols - 1, symbol_bits = 9;
  std::array<std::uint64_t, Symbols> leaves;
  std::uint64_t total = 0;
  for (int symbol = 0; symbol < symbols; ++symbol) {
    leaves[symbol] = counts[symbol] << symbol_bits | symbol;
    total += counts[symbol];
  }
  std::sort(leaves.begin(), leaves.end());

  for (std::uint64_t least = 1 + (total >> most);; least *= 2) {
    std::array<std::uint64_t, nodes> weight{};
    std::array<int, nodes> parent{}, depth{};
    for (int leaf = 0; leaf < symbols; ++leaf)
      weight[leaf] = std::max(leaves[leaf] >> symbol_bits, least);
    for (int node = symbols, leaf = 0, branch = symbols; node < nodes; ++node) {
      for (int side = 0; side < 2; ++side) {
        const bool takes_leaf =
            leaf < symbols && (branch == node || weight[leaf] <= weight[branch]);
        const int child = takes_leaf ? leaf++ : branch++;
        weight[node] += weight[child];
        parent[child] = node;
      }
    }
    for (int node = nodes - 2; node >= 0; --node) depth[node] = depth[parent[node]] + 1;
    if (std::ranges::max(depth) > most) continue;
    std::array<int, Symbols> lengths;
    for (int leaf = 0; leaf < symbols; ++leaf)
      lengths[leaves[leaf] % (1 << symbol_bits)] = depth[leaf];
    return lengths;
  }
}

// A Huffman code is written from its highest bit.
BitString reversed_code(unsigned value, unsigned count) {
  unsigned reversed = 0;
  for (unsigned bit = 0; bit < count; ++bit) reversed = reversed << 1 | (value >> bit & 1);
  return {reversed, count};
}

template <std::size_t Symbols>
std::array<BitString, Symbols> canonical_code(const std::array<int, Symbols>& lengths) {
  std::array<unsigned, DeflateCodes::longest_literal_bits + 2> next{};
  for (const int length : lengths) ++next[length + 1];
  for (std::size_t length = 1; length < next.size(); ++length)
    next[length] = (next[length - 1] + next[length]) << 1;
  std::array<BitString, Symbols> code;
  for (std::size_t symbol = 0; symbol < Symbols; ++symbol)
    code[symbol] = reversed_code(next[lengths[symbol]]++, lengths[symbol]);
  return code;
}

// Four length symbols share each number of extra bits.
unsigned extra_length_bits(int bytes) {
  if (bytes == DeflateCodes::longest_repeat) return 0;
  return std::max(int(std::bit_width(unsigned(bytes) - 3)) - 3, 0);
}

}  // namespace

DeflateCodes::DeflateCodes(const SymbolCounts& counts)
    : literals_and_lengths_(
          canonical_code(code_lengths(counts.literals_and_lengths, longest_literal_bits))),
      distances_(canonical_code(code_lengths(counts.distances, longest_distance_bits))) {}

int DeflateCodes::length_symbol(int bytes) {
  const int extra = int(extra_length_bits(bytes));
  return bytes == longest_repeat ? 285 : 257 + 4 * extra + ((bytes - 3) >> extra);
}

BitString DeflateCodes::length(int bytes) const {
  const unsigned extra = extra_length_bits(bytes);
  return literals_and_lengths_[length_symbol(bytes)].then(
      {(bytes - 3) & ((1U << extra) - 1), extra});
}

// The code lengths are themselves written in a flat code of 4 bits.
BitWriter DeflateCodes::begin_block(char* start) const {
  constexpr int not_final_dynamic = 0b100, length_codes = 19;
  BitWriter out(start);
  out.put(not_final_dynamic, 3);
  out.put(literals_and_lengths_.size() - 257, 5);
  out.put(distances_.size() - 1, 5);
  out.put(length_codes - 4, 4);
  for (int index = 0; index < length_codes; ++index) out.put(index < 3 ? 0 : 4, 3);
  for (const BitString& code : literals_and_lengths_) out.put(reversed_code(code.count, 4));
  for (const BitString& code : distances_) out.put(reversed_code(code.count, 4));
  return out;
}

char* DeflateCodes::end_block(BitWriter out) const {
  out.put(literals_and_lengths_[end_of_block_symbol]);
  // An empty stored block reaches the next whole byte.
  out.put(0, 3);
  out.fill_byte();
  out.put(0xFFFF0000, 32);
  return out.end();
}

}  // namespace recto
