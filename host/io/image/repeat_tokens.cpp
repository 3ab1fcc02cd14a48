#include "host/io/image/repeat_tokens.hpp"

#include <numeric>

namespace recto {
namespace {

constexpr std::size_t index_of(TokenKind kind) { return kind >> 24; }

RECTO_WITH_NEWER_INSTRUCTIONS BitWriter put_tokens(std::span<const std::uint32_t> tokens,
                                                   const ByTokenByte<BitString>& strings,
                                                   BitWriter start) {
  BitWriter out = start;
  for (const std::uint32_t token : tokens) {
    const auto& of_kind = strings[token >> 24];
    const BitString &first = of_kind[0][token & 255], &second = of_kind[1][token >> 8 & 255],
                    &third = of_kind[2][token >> 16 & 255];
    out.put((std::uint64_t{third.bits} << second.count | second.bits) << first.count | first.bits,
            first.count + second.count + third.count);
  }
  return out;
}

}  // namespace

void TokenCounts::add(std::span<const std::uint32_t> tokens, std::uint32_t weight) {
  for (const std::uint32_t token : tokens) {
    auto& of_kind = counts_[token >> 24];
    of_kind[0][token & 255] += weight;
    of_kind[1][token >> 8 & 255] += weight;
    of_kind[2][token >> 16 & 255] += weight;
  }
}

SymbolCounts TokenCounts::symbols() const {
  SymbolCounts symbols;
  auto& [literals, distances] = symbols;
  for (int byte = 0; byte < 256; ++byte) {
    for (int place = 0; place < 3; ++place) {
      literals[byte] += counts_[index_of(three_literals)][place][byte];
      literals[byte] += counts_[index_of(three_literals_and_zero)][place][byte];
    }
    literals[0] += counts_[index_of(three_literals_and_zero)][0][byte];
    literals[byte] += counts_[index_of(one_literal)][0][byte];
    if (const std::uint32_t count = counts_[index_of(repeat_length)][0][byte]; count > 0)
      literals[DeflateCodes::length_symbol(byte + 3)] += count;
  }
  for (int units = 0; units <= 3; ++units) {
    for (std::size_t symbol = 0; symbol < distances.size(); ++symbol) {
      const std::uint32_t count = counts_[index_of(short_repeat)][0][32UL * units + symbol];
      distances[symbol] += count;
      if (units > 0) literals[DeflateCodes::length_symbol(units * unit_bytes_)] += count;
    }
  }
  return symbols;
}

char* put_block_of_tokens(std::span<const std::uint32_t> tokens, int unit_bytes,
                          const DeflateCodes& codes, char* start) {
  ByTokenByte<BitString> strings;
  for (int byte = 0; byte < 256; ++byte) {
    const BitString literal = codes.literal(byte);
    for (int place = 0; place < 3; ++place) {
      strings[index_of(three_literals)][place][byte] = literal;
      strings[index_of(three_literals_and_zero)][place][byte] =
          place < 2 ? literal : literal.then(codes.literal(0));
    }
    strings[index_of(one_literal)][0][byte] = literal;
    strings[index_of(repeat_length)][0][byte] = codes.length(byte + 3);
    const unsigned count = std::bit_width(unsigned(byte) >> 1);
    auto& repeat = strings[index_of(short_repeat)];
    repeat[1][byte] = repeat[2][byte] = {byte & ((1U << count) - 1), count};
  }
  for (int units = 0; units <= 3; ++units) {
    const BitString length = units > 0 ? codes.length(units * unit_bytes) : BitString();
    for (int symbol = 0; symbol < 30; ++symbol) {
      strings[index_of(short_repeat)][0][32 * units + symbol] =
          length.then(codes.distance_symbol(symbol));
    }
  }
  return codes.end_block(put_tokens(tokens, strings, codes.begin_block(start)));
}

}  // namespace recto
