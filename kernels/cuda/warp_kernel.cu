// A tile that needs no prefilter.
//
// A warp of threads makes one row's stretch between two anchors. Its lanes take neighbouring
// pixels, so that they read neighbouring taps, and gather the result in shared memory, from which
// it leaves in 16-byte stores.
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/warp_pixels.cuh"

namespace recto {
namespace {

constexpr int block_rows = 8, thread_pixels = anchor_columns / warp_lanes;
constexpr int most_pixel_bytes = 8, store_bytes = sizeof(uint4);

__shared__ uint4 stretches[block_rows][anchor_columns * most_pixel_bytes / store_bytes + 1];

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
  RECTO_ROLLED
  for (int i = tile.row_starts[tile_row]; i < tile.row_starts[tile_row + 1]; ++i) {
    inside |= pixels_between(column, tile.spans[i].first, tile.spans[i].last);
  }
  return inside;
}

template <int Channels>
struct TextureLinear {
  using Format = Layout<Channels, std::uint8_t>;
  using Levels = Colour<float, Format>;

  // Rounded here to the unit's own steps, which it might otherwise truncate to.
  ON_CARD static float coordinate(float position, int first) {
    return floor(position * 256 + 0.5F) * (1.0F / 256) + (0.5F - float(first));
  }

  ON_CARD static Levels sample(const CardSource& source, const Spot& spot) {
    const float x = coordinate(spot.x, source.window.x);
    const float y = coordinate(spot.y, source.window.y);
    if constexpr (Channels == 1) {
      return {255 * tex2D<float>(source.texture, x, y)};
    } else {
      const auto texel = tex2D<float4>(source.texture, x, y);
      return {255 * texel.x, 255 * texel.y, 255 * texel.z};
    }
  }
};

// Whether all these pixels lie well inside the source. Each lane tries one, and the margin covers
// those in between.
ON_CARD bool is_inner_stretch(const WarpLaunch& launch, const Anchor& anchor, int first, int last) {
  constexpr float margin_px = 16;
  const float along = float(first) + float(last - 1 - first) * (float(threadIdx.x) * (1.0F / 31));
  const MappedPoint<float> point = map_to_photo(launch.mapping, anchor, along);
  const WarpSource& held = launch.source.window;
  const float x = point.x - float(held.x), y = point.y - float(held.y);
  const float room =
      lesser(lesser(x, float(held.pixels.width) - x), lesser(y, float(held.pixels.height) - y));
  return __all_sync(whole_warp, point.valid && room >= margin_px) != 0;
}

// Bytes `first` up to `last` of the stretch go to the same places after `aligned`.
ON_CARD void store_stretch(const uint4* stretch, int first, int last, std::uint8_t* aligned) {
  const int lane = int(threadIdx.x);
  const int first_whole = parts_of(first, store_bytes), last_whole = last / store_bytes;
  RECTO_ROLLED
  for (int i = first_whole + lane; i < last_whole; i += warp_lanes) {
    reinterpret_cast<uint4*>(aligned)[i] = stretch[i];
  }
  const int byte = lane < store_bytes ? lane : (last_whole - 1) * store_bytes + lane;
  const bool is_left_over = byte / store_bytes < first_whole || byte / store_bytes >= last_whole;
  if (is_left_over && byte >= first && byte < last) {
    aligned[byte] = reinterpret_cast<const std::uint8_t*>(stretch)[byte];
  }
}

template <typename Maker, int LeastBlocks>
__global__ void __launch_bounds__(warp_lanes* block_rows, LeastBlocks)
    warp_kernel(const __grid_constant__ WarpLaunch launch, unsigned blocks_across) {
  const WarpTile& tile = launch.tile;
  const int y = int(blockIdx.x / blocks_across * block_rows + threadIdx.y);
  if (y >= tile.pixels.height) return;
  const int start = int(tile.x / anchor_columns + blockIdx.x % blocks_across) * anchor_columns;
  const int first = greater(start, tile.x);
  const int last = lesser(start + anchor_columns, tile.x + tile.pixels.width);

  const PixelFormat format = tile.pixels.format;
  std::uint8_t* const target = tile.pixels.at(first - tile.x, y);
  const int lead = int(reinterpret_cast<std::uintptr_t>(target) % store_bytes);
  auto* const stretch = reinterpret_cast<std::uint8_t*>(stretches[threadIdx.y]) + lead;

  Anchor anchor = launch.steps;
  const Anchor here = anchor_at(launch.mapping, start, tile.y + y);
  for (int i = 0; i < 3; ++i) anchor.at[i] = here.at[i];
  const bool is_inner = is_inner_stretch(launch, anchor, first - start, last - start);

  const int column = first + int(threadIdx.x), pixel_bytes = format.pixel_bytes();
  unsigned inside = pixels_in_perimeter(tile, column, y);
  std::uint8_t* at = stretch + threadIdx.x * pixel_bytes;
  RECTO_ROLLED
  for (auto along = float(column - start); along < float(last - start); along += warp_lanes) {
    const MappedPoint<float> point = map_to_photo(launch.mapping, anchor, along);
    const WarpSource& photo = launch.source.window;
    const bool is_shown =
        inside % 2 == 1 && (is_inner || is_in_photo(point, photo.photo_width, photo.photo_height));
    Maker::make(launch, launch.source, {point.x, point.y, is_inner, is_shown}, at);
    at += warp_lanes * pixel_bytes;
    inside >>= 1;
  }
  __syncwarp();
  store_stretch(stretches[threadIdx.y], lead, lead + (last - first) * format.pixel_bytes(),
                target - lead);
}

auto* warp_kernel_for(const WarpLaunch& launch) {
  const ImageView& held = launch.source.window.pixels;
  const bool is_grey = held.format.channels == 1;
  if (launch.source.texture != 0) {
    return is_grey ? &warp_kernel<ToBytes<TextureLinear<1>>, 4>
                   : &warp_kernel<ToBytes<TextureLinear<3>>, 4>;
  }
  if (launch.is_packed) {
    return is_grey ? &warp_kernel<ToBytes<PackedCubic<1>>, 3>
                   : &warp_kernel<ToBytes<PackedCubic<3>>, 3>;
  }
  return with_layout(held.format,
                     [](auto format) { return &warp_kernel<FromMemory<decltype(format)>, 2>; });
}

}  // namespace

cudaError_t launch_warp(const CardSource& source, const WarpTile& tile, cudaStream_t stream) {
  // Blocks are counted along one axis, since the second stops at 65,535.
  const unsigned across = parts_of(tile.x % anchor_columns + tile.pixels.width, anchor_columns);
  const WarpLaunch warp = warp_launch(source, tile);
  return launch(warp_kernel_for(warp), across * parts_of(tile.pixels.height, block_rows),
                dim3(warp_lanes, block_rows), stream, warp, across);
}

}  // namespace recto
