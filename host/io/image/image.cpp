#include "host/io/image/image.hpp"

#include <cstdlib>
#include <new>

#include "host/io/image/huge_pages.hpp"

namespace recto {
namespace {

constexpr std::size_t row_alignment = 64;
// Mapped blocks are whole multiples of this, which is a multiple of every system's page size.
constexpr std::size_t mapping_step = 64 << 10;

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
    unmap_huge_pages(pixels, bytes);
  } else {
    std::free(pixels);
  }
}

}  // namespace recto
