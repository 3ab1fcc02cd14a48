#include "host/io/image/image.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace recto {
namespace {

constexpr std::size_t row_alignment = 64;
constexpr std::size_t huge_page_bytes = 2 << 20;
// Mapped blocks are whole multiples of this, which is a multiple of every system's page size.
constexpr std::size_t mapping_step = 64 << 10;

// One fault fills a huge page where small pages would take 512, and munmap returns all of it to
// the system, which free() may not.
void* map_huge_pages(std::size_t bytes) {
  void* const mapped = mmap(nullptr, bytes + huge_page_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = rounded_up(address, huge_page_bytes) - address;
  char* const aligned = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(aligned + bytes, huge_page_bytes - lead);
  madvise(aligned, bytes, MADV_HUGEPAGE);
  return aligned;
}

}  // namespace

Image::Image(int width, int height, PixelFormat format) : view_{nullptr, width, height, 0, format} {
  view_.stride = rounded_up(view_.row_bytes(), row_alignment);
  std::size_t bytes = std::size_t(view_.stride) * height + row_alignment;
  if (bytes >= huge_page_bytes) bytes = rounded_up(bytes, mapping_step);
  view_.data = static_cast<std::uint8_t*>(
      bytes >= huge_page_bytes ? map_huge_pages(bytes) : std::aligned_alloc(row_alignment, bytes));
  if (view_.data == nullptr) throw std::bad_alloc();
  pixels_ = {view_.data, {bytes}};
}

void Image::Release::operator()(std::uint8_t* pixels) const noexcept {
  if (bytes >= huge_page_bytes) {
    munmap(pixels, bytes);
  } else {
    std::free(pixels);
  }
}

}  // namespace recto
