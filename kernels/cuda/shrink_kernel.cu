// A tile that shrinks somewhere. Each of its blocks has a block of threads, which smooths the
// window into a room of its own, and then interpolates from there.
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/warp_pixels.cuh"
#include "kernels/shared/prefilter.hpp"

namespace recto {
namespace {

constexpr int thread_rows = 16;

// The smoothed window, and behind it what lies between the passes.
struct BlockRoom {
  int stride, between_columns;
  unsigned between_offset, bytes;

  HOST_DEVICE BlockRoom(const WarpBlock& block, const TapPair* pairs, PixelFormat format) {
    stride = (block.window.width * format.pixel_bytes() + 15) / 16 * 16;
    between_columns = block.window.width + 2 * pairs[block.first_pair + block.down_pairs].x;
    between_offset = stride * block.window.height;
    bytes = between_offset +
            (2 * format.channels * between_columns * block.window.height + 15) / 16 * 16;
  }
};

template <typename Visit>
ON_CARD void share_among_threads(int width, int height, Visit visit) {
  RECTO_ROLLED
  for (int y = int(threadIdx.y); y < height; y += thread_rows) {
    RECTO_ROLLED
    for (int x = int(threadIdx.x); x < width; x += warp_lanes) visit(x, y);
  }
}

template <typename Format>
ON_CARD WarpSource smoothed_window(const WarpSource& photo, const WarpBlock& block,
                                   const TapPair* pairs, std::uint8_t* memory) {
  using Rules = Prefilter<Format>;
  constexpr int channels = Format::channels;
  const Rect window = block.window;
  const BlockRoom room(block, pairs, photo.pixels.format);
  const TapPair *down = pairs + block.first_pair, *across = down + block.down_pairs;
  auto* const between = reinterpret_cast<std::int16_t*>(memory + room.between_offset);
  const int reach = across[0].x, row_samples = room.between_columns * channels;
  share_among_threads(row_samples, window.height, [&](int i, int y) {
    between[y * row_samples + i] =
        Rules::smoothed_down(photo, down, block.down_pairs, window.x - reach + i / channels,
                             (window.y + y) * block.row_step, i % channels);
  });
  __syncthreads();

  const MutableImageView smoothed{memory, window.width, window.height, room.stride,
                                  photo.pixels.format};
  share_among_threads(window.width, window.height, [&](int x, int y) {
    Rules::smooth_across(between + (y * row_samples + (x + reach) * channels), across,
                         block.across_pairs, channels,
                         reinterpret_cast<typename Format::Sample*>(smoothed.at(x, y)));
  });
  __syncthreads();
  return {smoothed, window.x, window.y, photo.photo_width, photo.photo_height};
}

ON_CARD bool is_in_perimeter(const WarpTile& tile, int column, int tile_row) {
  if (tile.row_starts == nullptr) return true;
  RECTO_ROLLED
  for (int i = tile.row_starts[tile_row]; i < tile.row_starts[tile_row + 1]; ++i) {
    if (column >= tile.spans[i].first && column < tile.spans[i].last) return true;
  }
  return false;
}

template <typename Format>
__global__ void __launch_bounds__(warp_lanes* thread_rows, 1)
    shrink_kernel(const __grid_constant__ WarpLaunch launch, const BlockBatch batch) {
  const WarpBlock& block = batch.blocks[blockIdx.x];
  const WarpTile& tile = launch.tile;
  WarpSource source = launch.source.window;
  if (block.method == BlockMethod::prefiltered) {
    source =
        smoothed_window<Format>(source, block, batch.pairs, batch.room + batch.offsets[blockIdx.x]);
  }
  const ScalarTaps<Format> taps{source};
  const Rect area = block.area;
  const int start = area.x / anchor_columns * anchor_columns;
  const float per_row_step = 1 / float(block.row_step);
  share_among_threads(area.width, area.height, [&](int x, int y) {
    const int column = area.x + x, row = area.y + y;
    const MappedPoint<float> point =
        map_to_photo(launch.mapping, anchor_at(launch.mapping, start, row), float(column - start));
    const bool is_shown = is_in_photo(point, source.photo_width, source.photo_height) &&
                          is_in_perimeter(tile, column, row - tile.y);
    std::uint8_t* const at = tile.pixels.at(column - tile.x, row - tile.y);
    if constexpr (Format::pixel_bytes == Format::colours) {
      // As the warp kernel makes it, so that a pixel does not depend on its tile.
      if (block.method == BlockMethod::plain && launch.is_packed) {
        return ToBytes<PackedCubic<Format::colours>>::make(launch, launch.source,
                                                           {point.x, point.y, false, is_shown}, at);
      }
    }
    auto colour = Colour<float, Format>::zero();
    if (is_shown) {
      colour = block.method == BlockMethod::widened
                   ? sample_widened(taps, point.x, point.y, footprint_of(point))
                   : sample_cubic(taps, point.x, point.y * per_row_step);
    }
    store_pixel(launch, colour, is_shown, at);
  });
}

}  // namespace

std::uint32_t block_room(const WarpBlock& block, std::span<const TapPair> pairs,
                         PixelFormat format) {
  return block.method == BlockMethod::prefiltered ? BlockRoom(block, pairs.data(), format).bytes
                                                  : 0;
}

cudaError_t launch_blocks(const CardSource& source, const WarpTile& tile, const BlockBatch& batch,
                          cudaStream_t stream) {
  auto* const kernel = with_layout(source.window.pixels.format,
                                   [](auto format) { return &shrink_kernel<decltype(format)>; });
  return launch(kernel, batch.count, dim3(warp_lanes, thread_rows), stream,
                warp_launch(source, tile), batch);
}

}  // namespace recto
