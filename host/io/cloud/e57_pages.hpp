// An E57 file (ASTM E2807) is pages of 1,024 bytes, each of which ends in its checksum. A logical
// offset counts the bytes without those.
#pragma once

#include <span>

#include "host/base/file.hpp"

namespace recto {

inline constexpr std::uint64_t e57_page_bytes = 1024, e57_page_content = 1020;

[[nodiscard]] constexpr std::uint64_t e57_logical_offset(std::uint64_t physical) {
  return physical / e57_page_bytes * e57_page_content + physical % e57_page_bytes;
}

// CRC-32C, as a page stores it.
[[nodiscard]] std::uint32_t e57_checksum(std::span<const char, e57_page_content> content);

// Throws if one of their pages is damaged or missing. Safe from several threads.
void read_e57_bytes(const File& file, std::uint64_t logical_offset, std::span<char> bytes);

}  // namespace recto
