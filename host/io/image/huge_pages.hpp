// Memory for large images. One fault fills a huge page where small pages would take 512, and
// unmapping returns all of it to the system, which free() may not.
#pragma once

#include <cstddef>

namespace recto {

inline constexpr std::size_t huge_page_bytes = 2 << 20;

// `bytes` must be a multiple of the system's page. Returns null if there is no memory.
[[nodiscard]] void* map_huge_pages(std::size_t bytes);
void unmap_huge_pages(void* start, std::size_t bytes) noexcept;

// From now on, up to so many unmapped bytes are kept for later mappings, since the system would
// clear them first. Mapped and kept pages together never pass the most that was mapped at once.
void keep_spare_pages(std::size_t most_bytes);

}  // namespace recto
