// Views of pixels that someone else owns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/shared/scalar.hpp"

namespace recto {

// Interleaved grey, grey + alpha, RGB or RGBA. Alpha is not premultiplied; 16-bit samples are in
// the machine's byte order.
struct PixelFormat {
  int channels = 3;
  int sample_bytes = 1;

  HOST_DEVICE constexpr bool has_alpha() const { return channels % 2 == 0; }
  HOST_DEVICE constexpr int colours() const { return channels >= 3 ? 3 : 1; }
  HOST_DEVICE constexpr int pixel_bytes() const { return channels * sample_bytes; }
  HOST_DEVICE constexpr int max_value() const { return sample_bytes == 1 ? 255 : 65535; }
  bool operator==(const PixelFormat&) const = default;
};

// The size of one chroma sample, in luma pixels: {2, 2} is 4:2:0.
struct ChromaStep {
  int x = 1, y = 1;

  bool operator==(const ChromaStep&) const = default;
};

struct Rect {
  int x = 0, y = 0, width = 0, height = 0;

  HOST_DEVICE int right() const { return x + width; }
  HOST_DEVICE int bottom() const { return y + height; }
  HOST_DEVICE bool empty() const { return width <= 0 || height <= 0; }
  HOST_DEVICE std::int64_t area() const { return std::int64_t{width} * height; }
  bool operator==(const Rect&) const = default;
};

template <typename Byte>
struct PixelView {
  Byte* data = nullptr;
  int width = 0, height = 0;
  std::ptrdiff_t stride = 0;  // Bytes from one row to the next.
  PixelFormat format;

  HOST_DEVICE Byte* row(int y) const { return data + y * stride; }
  HOST_DEVICE Byte* at(int x, int y) const {
    return row(y) + std::ptrdiff_t{x} * format.pixel_bytes();
  }
  HOST_DEVICE std::size_t row_bytes() const { return std::size_t(width) * format.pixel_bytes(); }
  HOST_DEVICE PixelView crop(const Rect& part) const {
    return {at(part.x, part.y), part.width, part.height, stride, format};
  }
  template <std::same_as<const std::uint8_t> ConstByte>
  HOST_DEVICE operator PixelView<ConstByte>() const {
    return {data, width, height, stride, format};
  }
};

using ImageView = PixelView<const std::uint8_t>;
using MutableImageView = PixelView<std::uint8_t>;

}  // namespace recto
