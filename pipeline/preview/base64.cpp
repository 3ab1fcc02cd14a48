#include "pipeline/preview/base64.hpp"

#include <algorithm>
#include <cstdint>

namespace recto {

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - first);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= std::uint8_t(bytes[first + i]) << (16 - 8 * i);
    for (std::size_t i = 0; i <= count; ++i)
      text[first / 3 * 4 + i] = digits[bits >> (18 - 6 * i) & 63];
  }
  return text;
}

}  // namespace recto
