// Making one output pixel, for both warp kernels.
#pragma once

#include "kernels/cuda/packed_bytes.cuh"
#include "kernels/shared/gpu_workspace.hpp"
#include "kernels/shared/output_pixel.hpp"

namespace recto {

struct WarpLaunch {
  CardSource source;
  WarpTile tile;
  KernelMapping mapping;
  Anchor steps;  // As floats already, since few cards convert doubles quickly.
  OutputRange range;
  bool is_packed;  // Whether PackedCubic makes the plain pixels.
};

inline WarpLaunch warp_launch(const CardSource& source, const WarpTile& tile) {
  const KernelMapping mapping = for_kernel(tile.mapping);
  const bool is_packed = tile.filter == Filter::cubic && tile.pixels.format.sample_bytes == 1 &&
                         is_packable(source.window.pixels);
  return {source, tile, mapping, anchor_at(mapping, 0, 0), output_range(tile), is_packed};
}

// Where an output pixel lies in the source. An inner one is known to be far from its edges.
struct Spot {
  float x, y;
  bool is_inner, is_shown;
};

template <typename Format>
ON_CARD void store_pixel(const WarpLaunch& launch, const Colour<float, Format>& colour,
                         bool is_shown, std::uint8_t* at) {
  const PixelFormat format = launch.tile.pixels.format;
  const auto pixel = to_output(colour, is_shown, launch.range);
  RECTO_UNROLL
  for (int c = 0; c <= Format::colours; ++c) {
    if (c == Format::colours && !format.has_alpha()) break;
    if (format.sample_bytes == 1) {
      at[c] = std::uint8_t(pixel.value[c]);
    } else {
      reinterpret_cast<std::uint16_t*>(at)[c] = std::uint16_t(pixel.value[c]);
    }
  }
}

template <typename Format>
struct FromMemory {
  ON_CARD static Colour<float, Format> sample(const WarpSource& source, Filter filter,
                                              const Spot& spot) {
    const ScalarTaps<Format> taps{source};
    if (!spot.is_shown) return Colour<float, Format>::zero();
    if (filter == Filter::nearest) return sample_nearest(taps, spot.x, spot.y);
    if (filter == Filter::linear) return sample_linear(taps, spot.x, spot.y);
    return sample_cubic(taps, spot.x, spot.y);
  }

  ON_CARD static void make(const WarpLaunch& launch, const CardSource& source, const Spot& spot,
                           std::uint8_t* at) {
    store_pixel(launch, sample(source.window, launch.tile.filter, spot), spot.is_shown, at);
  }
};

// From bytes without alpha to bytes. `Reader` gives levels from 0 to 255.
template <typename Reader>
struct ToBytes {
  ON_CARD static void make(const WarpLaunch& launch, const CardSource& source, const Spot& spot,
                           std::uint8_t* at) {
    constexpr int colours = Reader::Format::colours;
    typename Reader::Levels levels;
    if (spot.is_shown) {
      levels = Reader::sample(source, spot);
    } else {
      for (int c = 0; c < colours; ++c)
        levels.channel[c] = floor(launch.range.background[c] + 0.5F);
    }
    for (int c = 0; c < colours; ++c) at[c] = std::uint8_t(whole_number(levels.channel[c]));
    if (launch.range.has_alpha) at[colours] = spot.is_shown ? 255 : 0;
  }
};

template <int Channels>
struct PackedCubic {
  using Format = Layout<Channels, std::uint8_t>;
  using Levels = Colour<float, Format>;

  ON_CARD static Levels sample(const CardSource& source, const Spot& spot) {
    Levels levels = sample_packed<Format>(source.window, spot.x, spot.y, spot.is_inner);
    for (float& level : levels.channel) level = clamped(level, 0.0F, 255.0F);
    return levels;
  }
};

}  // namespace recto
