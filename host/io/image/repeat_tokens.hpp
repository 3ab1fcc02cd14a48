// What a block of repeats consists of, in a form that is counted and written without a branch.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "host/io/image/deflate_codes.hpp"

namespace recto {

// A token's three low bytes each stand for some bits, and its top byte is one of these.
enum TokenKind : std::uint32_t {
  three_literals = 0 << 24,
  three_literals_and_zero = 1 << 24,  // The residual of an opaque pixel's alpha.
  // 32 times the units that are repeated, plus the distance's symbol. The other two bytes hold its
  // low seven extra bits and the rest, each under a leading one. With no units it has no length.
  short_repeat = 2 << 24,
  one_literal = 3 << 24,
  repeat_length = 4 << 24  // In bytes, less 3.
};
inline constexpr std::uint32_t repeated_units_mask = 3 << 5;

inline std::uint32_t* put_single_literals(const std::uint8_t* bytes, int count,
                                          std::uint32_t* tokens) {
  for (int i = 0; i < count; ++i) *tokens++ = bytes[i] | one_literal;
  return tokens;
}

// One value for each kind of token, each of its three bytes, and each value of that.
template <typename T>
using ByTokenByte = std::array<std::array<std::array<T, 256>, 3>, 5>;

class TokenCounts {
 public:
  explicit TokenCounts(int unit_bytes) : unit_bytes_(unit_bytes) {}

  void add(std::span<const std::uint32_t> tokens, std::uint32_t weight);
  void clear() { counts_ = {}; }

  [[nodiscard]] SymbolCounts symbols() const;

 private:
  int unit_bytes_;
  ByTokenByte<std::uint32_t> counts_{};
};

// Returns the block's end.
[[nodiscard]] char* put_block_of_tokens(std::span<const std::uint32_t> tokens, int unit_bytes,
                                        const DeflateCodes& codes, char* start);

}  // namespace recto
