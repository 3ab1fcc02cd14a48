#include "host/io/cloud/e57_pages.hpp"

#include <fmt/core.h>

#include <array>

#include "host/io/cloud/formats.hpp"

namespace recto {
namespace {

constexpr std::array<std::uint32_t, 256> crc32c_table = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::uint32_t sum = byte;
    for (int bit = 0; bit < 8; ++bit) sum = sum >> 1 ^ (sum & 1) * 0x82F63B78;
    table[byte] = sum;
  }
  return table;
}();

#ifdef __x86_64__
[[gnu::target("sse4.2")]] std::uint32_t crc32c_of_words(std::span<const char> words) {
  std::uint64_t sum = ~0U;
  for (std::size_t at = 0; at < words.size(); at += 8)
    sum = __builtin_ia32_crc32di(sum, little_endian_at<std::uint64_t>(&words[at]));
  return std::uint32_t(sum);
}
#endif

}  // namespace

std::uint32_t e57_checksum(std::span<const char, e57_page_content> content) {
  std::uint32_t sum = ~0U;
  std::size_t done = 0;
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2")) {
    done = content.size() / 8 * 8;
    sum = crc32c_of_words(content.first(done));
  }
#endif
  for (const char byte : content.subspan(done))
    sum = sum >> 8 ^ crc32c_table[std::uint8_t(sum ^ std::uint8_t(byte))];
  return __builtin_bswap32(~sum);
}

void read_e57_bytes(const File& file, std::uint64_t logical_offset, std::span<char> bytes) {
  constexpr std::uint64_t pages_at_once = 32;
  std::array<char, pages_at_once * e57_page_bytes> pages;
  std::uint64_t page = logical_offset / e57_page_content, start = logical_offset % e57_page_content;
  while (!bytes.empty()) {
    const std::uint64_t count =
        std::min(pages_at_once, (start + bytes.size() + e57_page_content - 1) / e57_page_content);
    const std::uint64_t wanted = count * e57_page_bytes;
    if (page >= std::uint64_t(1) << 50 ||
        file.read_at(page * e57_page_bytes, pages.data(), wanted) < wanted)
      throw_damaged_cloud({file.path()}, "the file ends early");
    for (std::uint64_t at = 0; at < wanted; at += e57_page_bytes, ++page, start = 0) {
      const std::span<const char, e57_page_content> content(&pages[at], e57_page_content);
      if (e57_checksum(content) != little_endian_at<std::uint32_t>(&pages[at + content.size()])) {
        throw_damaged_cloud({file.path()},
                            fmt::format("the checksum is wrong at byte {}", page * e57_page_bytes));
      }
      const std::size_t taken = std::min(bytes.size(), content.size() - start);
      std::ranges::copy(content.subspan(start, taken), bytes.begin());
      bytes = bytes.subspan(taken);
    }
  }
}

}  // namespace recto
