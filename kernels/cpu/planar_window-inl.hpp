// A block's window of 8-bit grey or RGB, laid out for byte_plane-inl.hpp: a plane for each channel,
// with the photo's edges repeated, and transposed where the output's rows run down the photo.

#if defined(RECTO_PLANAR_WINDOW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RECTO_PLANAR_WINDOW_INL
#undef RECTO_PLANAR_WINDOW_INL
#else
#define RECTO_PLANAR_WINDOW_INL
#endif

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {

// So many more columns and rows may be read. What they hold gets no weight.
inline constexpr int window_slack = 16;

struct PlanarWindow {
  const std::uint8_t* data;
  std::ptrdiff_t stride, plane_bytes;
  Rect window;  // Transposed with the planes.
  bool is_transposed;
};

inline MutableImageView image_in(std::vector<std::uint8_t>& memory, int width, int height,
                                 PixelFormat format) {
  const auto stride = rounded_up(std::ptrdiff_t{width} * format.pixel_bytes(), 32);
  memory.resize(std::max(memory.size(), std::size_t(stride * height)));
  return {memory.data(), width, height, stride, format};
}

#if HWY_TARGET != HWY_SCALAR

template <int Channels>
HWY_FLATTEN void split_row(const std::uint8_t* pixels, int count, std::uint8_t* planes,
                           std::ptrdiff_t plane_bytes) {
  const LaneTag<std::uint8_t> tag;
  constexpr int width = hn::MaxLanes(tag);
  if (Channels == 1 || count < width) {
    for (int c = 0; c < Channels; ++c) {
      for (std::ptrdiff_t i = 0; i < count; ++i)
        planes[c * plane_bytes + i] = pixels[i * Channels + c];
    }
    return;
  }
  for (int next = 0; next < count; next += width) {
    const std::ptrdiff_t i = std::min(next, count - width);
    hn::Vec<decltype(tag)> red, green, blue;
    hn::LoadInterleaved3(tag, pixels + 3 * i, red, green, blue);
    hn::StoreU(red, tag, planes + i);
    hn::StoreU(green, tag, planes + plane_bytes + i);
    hn::StoreU(blue, tag, planes + 2 * plane_bytes + i);
  }
}

template <int Channels>
HWY_NOINLINE PlanarWindow split_window(const WarpSource& source, const Rect& window) {
  thread_local std::vector<std::uint8_t> memory;
  const int rows = window.height + window_slack;
  const MutableImageView planes =
      image_in(memory, window.width + window_slack, Channels * rows, {1, 1});
  const std::ptrdiff_t plane_bytes = rows * planes.stride;
  const int first = std::clamp(source.x - window.x, 0, window.width);
  const int last = std::clamp(source.x + source.pixels.width - window.x, first, window.width);
  for (int y = 0; y < window.height; ++y) {
    const std::uint8_t* ahead = nearest_stored(source, window.x, window.y + y + 4);
    for (int i = 0; i < window.width * Channels; i += 64) __builtin_prefetch(ahead + i);
    const auto split = [&](int x, int count) {
      split_row<Channels>(nearest_stored(source, window.x + x, window.y + y), count,
                          planes.at(x, y), plane_bytes);
    };
    for (int x = 0; x < first; ++x) split(x, 1);
    split(first, last - first);
    for (int x = last; x < window.width; ++x) split(x, 1);
  }
  return {planes.data, planes.stride, plane_bytes, window, false};
}

inline void transpose_16_bytes(const std::uint8_t* from, std::ptrdiff_t from_stride,
                               std::uint8_t* to, std::ptrdiff_t to_stride) {
  const hn::Full128<std::uint8_t> tag;
  hn::Vec<decltype(tag)> rows[16], mixed[16];
  RECTO_UNROLL
  for (int i = 0; i < 16; ++i) rows[i] = hn::LoadU(tag, from + i * from_stride);
  RECTO_UNROLL
  for (int round = 0; round < 4; ++round) {
    RECTO_UNROLL
    for (int i = 0; i < 16; i += 2) {
      mixed[i] = hn::InterleaveLower(tag, rows[i / 2], rows[i / 2 + 8]);
      mixed[i + 1] = hn::InterleaveUpper(tag, rows[i / 2], rows[i / 2 + 8]);
    }
    RECTO_UNROLL
    for (int i = 0; i < 16; ++i) rows[i] = mixed[i];
  }
  RECTO_UNROLL
  for (int i = 0; i < 16; ++i) hn::StoreU(rows[i], tag, to + i * to_stride);
}

HWY_NOINLINE HWY_FLATTEN inline PlanarWindow transposed(const PlanarWindow& from, int channels) {
  thread_local std::vector<std::uint8_t> memory;
  const Rect window{from.window.y, from.window.x, from.window.height, from.window.width};
  const int rows = window.height + window_slack;
  const MutableImageView planes =
      image_in(memory, window.width + window_slack, channels * rows, {1, 1});
  for (int c = 0; c < channels; ++c) {
    for (int x = 0; x < window.width; x += 16) {
      for (int y = 0; y < window.height; y += 16) {
        transpose_16_bytes(from.data + c * from.plane_bytes + x * from.stride + y, from.stride,
                           planes.at(x, c * rows + y), planes.stride);
      }
    }
  }
  return {planes.data, planes.stride, rows * planes.stride, window, true};
}

// It lasts until the thread's next. Grey is read in place where it has room around it.
inline PlanarWindow planar_window(const WarpSource& source, const Rect& window, bool transposes) {
  const ImageView& held = source.pixels;
  const Rect wanted{window.x - source.x, window.y - source.y, window.width + window_slack,
                    window.height + window_slack};
  const bool has_room = overlap(wanted, {0, 0, held.width, held.height}) == wanted &&
                        held.stride * wanted.height <= INT32_MAX;
  const PlanarWindow planes =
      held.format.channels == 3 ? split_window<3>(source, window)
      : has_room ? PlanarWindow{held.at(wanted.x, wanted.y), held.stride, 0, window, false}
                 : split_window<1>(source, window);
  return transposes ? transposed(planes, held.format.channels) : planes;
}

#endif

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
