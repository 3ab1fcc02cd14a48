// Images that are held in memory while there is room, and wait on the disk otherwise.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <utility>

#include "host/base/file.hpp"
#include "host/io/image/image.hpp"
#include "kernels/shared/backend.hpp"

namespace recto {

// One scratch file for any number of images. Safe from several threads.
class PageFile {
 public:
  explicit PageFile(const std::filesystem::path& folder) : file_(File::scratch(folder)) {}

  File& file() { return file_; }
  std::uint64_t reserve(std::uint64_t bytes) { return end_.fetch_add(bytes); }

 private:
  File file_;
  std::atomic<std::uint64_t> end_ = 0;
};

class PagedImage {
 public:
  PagedImage() = default;
  explicit PagedImage(Image image) : held_(std::move(image)), view_(held_.view()) {}
  // With `pages` null it is held in memory. Its rows must then be put.
  PagedImage(int width, int height, PixelFormat format, PageFile* pages);

  Rect whole() const { return {0, 0, view_.width, view_.height}; }
  PixelFormat format() const { return view_.format; }
  bool is_held() const { return pages_ == nullptr; }

  void put(int top, ImageView rows);

  // The result may point into `buffer`. Safe from several threads.
  [[nodiscard]] ImageView window(const Rect& area, Image& buffer) const;
  [[nodiscard]] DeviceImage for_kernel(const Rect& area, Image& buffer) const {
    return on_card.memory ? on_card.crop(area) : DeviceImage{window(area, buffer)};
  }

  // It is not read back from the disk for that.
  void offer_to(Backend& backend) {
    if (view_.data != nullptr) on_card = backend.keep(view_);
  }

  DeviceImage on_card;  // It has no memory unless a GPU keeps all of it too.

 private:
  std::uint64_t offset_of(int x, int y) const;

  Image held_;
  MutableImageView view_;
  PageFile* pages_ = nullptr;
  std::uint64_t start_ = 0;
};

}  // namespace recto
