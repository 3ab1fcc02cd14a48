// A warp of threads makes one row's stretch between two anchors. Its lanes take neighbouring
// pixels, so that they read neighbouring taps, and gather the result in shared memory, from which
// it leaves in 16-byte stores.
#include "kernels/cuda/packed_bytes.cuh"
#include "kernels/cuda/warp_kernel.hpp"
#include "kernels/shared/output_pixel.hpp"

namespace recto {
namespace {

constexpr int block_rows = 8, thread_pixels = anchor_columns / warp_lanes;
constexpr int most_pixel_bytes = 8, store_bytes = sizeof(uint4);

__shared__ uint4 stretches[block_rows][anchor_columns * most_pixel_bytes / store_bytes + 1];

struct WarpLaunch {
  CardSource source;
  WarpTile tile;
  KernelMapping mapping;
  OutputRange range;
  unsigned blocks_across;  // Blocks are counted along one axis, since the second stops at 65,535.
};

// Bit i is for the thread's pixel i, which lies 32 i columns after `column`.
ON_CARD unsigned pixels_between(int column, int first, int last) {
  const auto before = [&](int end) {
    return (1U << clamped((end - column + 31) >> 5, 0, int{thread_pixels})) - 1;
  };
  return before(last) & ~before(first);
}

ON_CARD unsigned pixels_in_perimeter(const WarpTile& tile, int column, int tile_row) {
  if (tile.row_starts == nullptr) return ~0U;
  unsigned inside = 0;
  for (int i = tile.row_starts[tile_row]; i < tile.row_starts[tile_row + 1]; ++i) {
    inside |= pixels_between(column, tile.spans[i].first, tile.spans[i].last);
  }
  return inside;
}

// Whether neither axis of the pixel's ellipse is widened, without the root that ellipse_of() takes.
ON_CARD bool shrinks_little(const MappedPoint<float>& point) {
  constexpr float most = unfiltered_shrink * unfiltered_shrink;
  const float x_room = most - point.x_by_u * point.x_by_u - point.x_by_v * point.x_by_v;
  const float y_room = most - point.y_by_u * point.y_by_u - point.y_by_v * point.y_by_v;
  const float xy = point.x_by_u * point.y_by_u + point.x_by_v * point.y_by_v;
  return x_room >= 0 && y_room >= 0 && x_room * y_room >= xy * xy;
}

template <typename SourceFormat>
struct FromMemory {
  using Format = SourceFormat;

  ON_CARD static Colour<float, Format> sample(const WarpLaunch& launch,
                                              const MappedPoint<float>& point) {
    const ScalarTaps<Format> taps{launch.source.window};
    if (launch.tile.filter == Filter::nearest) return sample_nearest(taps, point.x, point.y);
    if (launch.tile.filter == Filter::linear) return sample_linear(taps, point.x, point.y);
    if (shrinks_little(point)) return sample_cubic(taps, point.x, point.y);
    return sample_widened(taps, point.x, point.y, footprint_of(point));
  }
};

// The cubic filter, from bytes to bytes.
template <int Channels>
struct FromPackedBytes {
  using Format = Layout<Channels, std::uint8_t>;

  ON_CARD static Colour<float, Format> sample(const WarpLaunch& launch,
                                              const MappedPoint<float>& point) {
    const WarpSource& source = launch.source.window;
    if (shrinks_little(point)) return sample_packed<Format>(source, point.x, point.y);
    const ScalarTaps<Format> taps{source};
    return sample_widened(taps, point.x, point.y, footprint_of(point));
  }
};

template <int Channels>
struct FromTexture {
  using Format = Layout<Channels, std::uint8_t>;

  // Rounded here to the unit's own steps, which it might otherwise truncate to.
  ON_CARD static float coordinate(float position, int first) {
    return (floor(position * 256 + 0.5F) * (1.0F / 256) - float(first)) + 0.5F;
  }

  ON_CARD static Colour<float, Format> sample(const WarpLaunch& launch,
                                              const MappedPoint<float>& point) {
    const CardSource& source = launch.source;
    const float x = coordinate(point.x, source.window.x), y = coordinate(point.y, source.window.y);
    if constexpr (Channels == 1) {
      return {255 * tex2D<float>(source.texture, x, y)};
    } else {
      const auto texel = tex2D<float4>(source.texture, x, y);
      return {255 * texel.x, 255 * texel.y, 255 * texel.z};
    }
  }
};

template <int Colours>
ON_CARD void put_pixel(const OutputPixel<float, Colours>& pixel, PixelFormat format,
                       std::uint8_t* at) {
  RECTO_UNROLL
  for (int c = 0; c <= Colours; ++c) {
    if (c == Colours && !format.has_alpha()) break;
    if (format.sample_bytes == 1) {
      at[c] = std::uint8_t(pixel.value[c]);
    } else {
      reinterpret_cast<std::uint16_t*>(at)[c] = std::uint16_t(pixel.value[c]);
    }
  }
}

// Bytes `first` up to `last` of the stretch go to the same places after `aligned`.
ON_CARD void store_stretch(const uint4* stretch, int first, int last, std::uint8_t* aligned) {
  const int lane = int(threadIdx.x);
  const int first_whole = int(parts_of(first, store_bytes)), last_whole = last / store_bytes;
  for (int i = first_whole + lane; i < last_whole; i += warp_lanes) {
    reinterpret_cast<uint4*>(aligned)[i] = stretch[i];
  }
  const int byte = lane < store_bytes ? lane : (last_whole - 1) * store_bytes + lane;
  const bool is_left_over = byte / store_bytes < first_whole || byte / store_bytes >= last_whole;
  if (is_left_over && byte >= first && byte < last) {
    aligned[byte] = reinterpret_cast<const std::uint8_t*>(stretch)[byte];
  }
}

template <typename Sampler>
__global__ void __launch_bounds__(warp_lanes* block_rows)
    warp_kernel(const __grid_constant__ WarpLaunch launch) {
  using Format = typename Sampler::Format;
  const WarpTile& tile = launch.tile;
  const int y = int(blockIdx.x / launch.blocks_across * block_rows + threadIdx.y);
  if (y >= tile.pixels.height) return;
  const int start =
      int(tile.x / anchor_columns + blockIdx.x % launch.blocks_across) * anchor_columns;
  const int first = greater(start, tile.x);
  const int last = lesser(start + anchor_columns, tile.x + tile.pixels.width);

  const PixelFormat format = tile.pixels.format;
  std::uint8_t* const target = tile.pixels.at(first - tile.x, y);
  const int lead = int(reinterpret_cast<std::uintptr_t>(target) % store_bytes);
  auto* const stretch = reinterpret_cast<std::uint8_t*>(stretches[threadIdx.y]) + lead;

  const Anchor anchor = anchor_at(launch.mapping, start, tile.y + y);
  int column = start + int(threadIdx.x);
  auto columns_on = float(threadIdx.x);
  unsigned inside = pixels_in_perimeter(tile, column, y);
  RECTO_ROLLED
  for (; column < last; column += warp_lanes, columns_on += warp_lanes, inside >>= 1) {
    if (column < first) continue;
    const MappedPoint<float> point = map_to_photo(launch.mapping, anchor, columns_on);
    const WarpSource& photo = launch.source.window;
    const bool shown = is_in_photo(point, photo.photo_width, photo.photo_height) && inside % 2 == 1;
    const auto colour = shown ? Sampler::sample(launch, point) : Colour<float, Format>::zero();
    put_pixel(to_output(colour, shown, launch.range), format,
              stretch + (column - first) * format.pixel_bytes());
  }
  __syncwarp();
  store_stretch(stretches[threadIdx.y], lead, lead + (last - first) * format.pixel_bytes(),
                target - lead);
}

auto* warp_kernel_for(const CardSource& source, const WarpTile& tile) {
  const ImageView& held = source.window.pixels;
  const bool is_grey = held.format.channels == 1;
  if (source.texture != 0) {
    return is_grey ? &warp_kernel<FromTexture<1>> : &warp_kernel<FromTexture<3>>;
  }
  if (tile.filter == Filter::cubic && tile.pixels.format.sample_bytes == 1 && is_packable(held)) {
    return is_grey ? &warp_kernel<FromPackedBytes<1>> : &warp_kernel<FromPackedBytes<3>>;
  }
  return with_layout(held.format,
                     [](auto format) { return &warp_kernel<FromMemory<decltype(format)>>; });
}

}  // namespace

cudaError_t launch_warp(const CardSource& source, const WarpTile& tile, cudaStream_t stream) {
  const unsigned across = parts_of(tile.x % anchor_columns + tile.pixels.width, anchor_columns);
  return launch(warp_kernel_for(source, tile), across * parts_of(tile.pixels.height, block_rows),
                dim3(warp_lanes, block_rows), stream,
                WarpLaunch{source, tile, for_kernel(tile.mapping), output_range(tile), across});
}

}  // namespace recto
