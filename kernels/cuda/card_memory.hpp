// The card's memory for one stream. The nth request gets the buffer that the nth got last time, so
// like items allocate nothing.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/cuda/resources.hpp"

namespace recto {

class CardMemory {
 public:
  // What is taken while it lives is given out again afterwards, to work that is queued later.
  class Scope {
   public:
    explicit Scope(CardMemory& memory) : memory_(memory), first_(memory.taken_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { memory_.taken_ = first_; }

   private:
    CardMemory& memory_;
    std::size_t first_;
  };

  template <typename T>
  T* take(std::size_t count) {
    buffers_.resize(std::max(buffers_.size(), ++taken_));
    return buffers_[taken_ - 1].reserve<T>(count);
  }

  // Rows suit textures, wide stores and the hardware decoder.
  MutableImageView image(int width, int height, PixelFormat format) {
    const auto stride =
        rounded_up(rounded_up<std::ptrdiff_t>(width, 4) * format.pixel_bytes(), 256);
    return {take<std::uint8_t>(stride * height), width, height, stride, format};
  }

  // With room for a codec that touches whole units.
  MutableImageView padded_image(int width, int height, PixelFormat format) {
    return image(width + 32, height + 32, format).crop({0, 0, width, height});
  }

  void reuse() { taken_ = 0; }

 private:
  std::vector<DeviceBuffer> buffers_;
  std::size_t taken_ = 0;
};

}  // namespace recto
