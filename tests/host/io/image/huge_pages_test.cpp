#include "host/io/image/huge_pages.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <span>

namespace recto {
namespace {

std::span<char> mapped(std::size_t bytes) {
  return {static_cast<char*>(map_huge_pages(bytes)), bytes};
}

TEST(HugePages, ALaterMappingOfAnotherSizeGetsTheKeptPagesAndNoMore) {
  keep_spare_pages(2 * huge_page_bytes);
  const std::span<char> first = mapped(3 * huge_page_bytes);
  std::ranges::fill(first, 7);
  unmap_huge_pages(first.data(), first.size());

  const std::span<char> second = mapped(4 * huge_page_bytes + (64 << 10));
  const std::span<char> third = mapped(huge_page_bytes);

  EXPECT_EQ(std::ranges::count(second, 7), 2 * huge_page_bytes);
  EXPECT_EQ(std::ranges::count(third, 7), 0);
  keep_spare_pages(0);
  for (const std::span<char> pages : {second, third}) unmap_huge_pages(pages.data(), pages.size());
}

}  // namespace
}  // namespace recto
