#include "host/io/image/huge_pages.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <mutex>
#include <vector>

#include "kernels/shared/scalar.hpp"

namespace recto {
namespace {

class SparePages {
 public:
  void set_limit(std::size_t count) {
    const std::lock_guard lock(mutex_);
    for (; pages_.size() > count; pages_.pop_back()) munmap(pages_.back(), huge_page_bytes);
    pages_.reserve(limit_ = count);
  }

  bool keep(void* page) noexcept {
    const std::lock_guard lock(mutex_);
    if (pages_.size() == limit_) return false;
    pages_.push_back(page);
    return true;
  }

  // Null if there is none.
  void* take() {
    const std::lock_guard lock(mutex_);
    if (pages_.empty()) return nullptr;
    void* const page = pages_.back();
    pages_.pop_back();
    return page;
  }

 private:
  std::mutex mutex_;
  std::vector<void*> pages_;
  std::size_t limit_ = 0;
};

SparePages& spare_pages() {
  static SparePages pages;
  return pages;
}

}  // namespace

void* map_huge_pages(std::size_t bytes) {
  void* const mapped = mmap(nullptr, bytes + huge_page_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = rounded_up(address, huge_page_bytes) - address;
  char* const start = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(start + bytes, huge_page_bytes - lead);
  madvise(start, bytes, MADV_HUGEPAGE);
  for (std::size_t at = 0; at + huge_page_bytes <= bytes; at += huge_page_bytes) {
    void* const page = spare_pages().take();
    if (page == nullptr) break;
    // This moves an entry of the page table, and copies nothing.
    if (mremap(page, huge_page_bytes, huge_page_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, start + at) ==
        MAP_FAILED) {
      munmap(page, huge_page_bytes);
      munmap(start, bytes);
      return nullptr;
    }
  }
  return start;
}

void unmap_huge_pages(void* start, std::size_t bytes) noexcept {
  char* const pages = static_cast<char*>(start);
  std::size_t kept = 0;
  while (kept + huge_page_bytes <= bytes && spare_pages().keep(pages + kept))
    kept += huge_page_bytes;
  if (kept < bytes) munmap(pages + kept, bytes - kept);
}

void keep_spare_pages(std::size_t most_bytes) {
  spare_pages().set_limit(most_bytes / huge_page_bytes);
}

}  // namespace recto
