#include "host/io/image/paged_image.hpp"

#include <cstring>

namespace recto {

PagedImage::PagedImage(int width, int height, PixelFormat format, PageFile* pages)
    : view_{nullptr, width, height, 0, format}, pages_(pages) {
  if (is_held()) {
    held_ = Image(width, height, format);
    view_ = held_.view();
  } else {
    start_ = pages->reserve(view_.row_bytes() * height);
  }
}

std::uint64_t PagedImage::offset_of(int x, int y) const {
  return start_ + y * view_.row_bytes() + std::uint64_t(x) * format().pixel_bytes();
}

void PagedImage::put(int top, ImageView rows) {
  for (int y = 0; y < rows.height; ++y) {
    if (is_held()) {
      std::memcpy(view_.row(top + y), rows.row(y), rows.row_bytes());
    } else {
      pages_->file().write_at(offset_of(0, top + y), rows.row(y), rows.row_bytes());
    }
  }
}

ImageView PagedImage::window(const Rect& area, Image& buffer) const {
  if (is_held()) return view_.crop(area);
  buffer = Image(area.width, area.height, format());
  const MutableImageView view = buffer.view();
  for (int y = 0; y < area.height; ++y) {
    pages_->file().read_at(offset_of(area.x, area.y + y), view.row(y), view.row_bytes());
  }
  return view;
}

}  // namespace recto
