#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/shared/sweep_stages.hpp"

namespace recto {
namespace {

constexpr int sweep_threads = 128;
constexpr int heights_at_once = 64;  // Their slices then stay in the card's cache.

struct SweepRoom {
  float *slices, *costs, *sums, *paths;
};

// A thread for each column of each height, from `first` up to `last`. So many columns make a row.
struct SweptColumn {
  int column, height;
  SweepSlice slice;

  ON_CARD SweptColumn(const HeightSweep& sweep, const SweepRoom& room, int first, int columns)
      : column(thread_in_grid() % columns),
        height(first + thread_in_grid() / columns),
        slice{sweep, room.slices + std::ptrdiff_t{height - first} * sweep.slice_floats()} {}
};

// The grid's rows are the photos.
__global__ void __launch_bounds__(sweep_threads)
    sweep_resampling_kernel(const __grid_constant__ HeightSweep sweep, SweepRoom room, int first,
                            int last) {
  const SweptColumn own(sweep, room, first, sweep.sample_columns());
  if (own.height < (blockIdx.y == 0 ? 1 : last))
    resample_columns<float>(own.slice, own.height, int(blockIdx.y), own.column);
}

__global__ void __launch_bounds__(sweep_threads)
    sweep_normalising_kernel(const __grid_constant__ HeightSweep sweep, SweepRoom room) {
  if (thread_in_grid() < sweep.side)
    normalise_reference<float>({sweep, room.slices}, thread_in_grid());
}

__global__ void __launch_bounds__(sweep_threads)
    sweep_cost_kernel(const __grid_constant__ HeightSweep sweep, SweepRoom room, int first,
                      int last) {
  const SweptColumn own(sweep, room, first, sweep.side);
  if (own.height >= last) return;
  for (int photo = 1; photo < sweep.photo_count; ++photo)
    correlate_columns<float>(own.slice, photo, own.column);
  cost_columns<float>(own.slice, own.height, own.column, room.costs);
}

// A thread walks along one row, or one column, and back.
template <bool AlongRows>
__global__ void __launch_bounds__(warp_lanes)
    sweep_path_kernel(const __grid_constant__ HeightSweep sweep, SweepRoom room) {
  const int side = sweep.side, line = thread_in_grid();
  if (line >= side) return;
  const auto cell_at = [&](int step) {
    return (AlongRows ? line : step) * sweep.height_count * side + (AlongRows ? step : line);
  };
  for (int step = 0; step < side; ++step) {
    extend_path<float, !AlongRows>(sweep, room.costs + cell_at(step), room.sums + cell_at(step),
                                   room.paths + line, side, step == 0);
  }
  for (int step = side - 1; step >= 0; --step) {
    extend_path<float, true>(sweep, room.costs + cell_at(step), room.sums + cell_at(step),
                             room.paths + line, side, step == side - 1);
  }
}

__global__ void __launch_bounds__(sweep_threads)
    sweep_choice_kernel(const __grid_constant__ HeightSweep sweep, SweepRoom room) {
  const int cell = thread_in_grid();
  if (cell < sweep.cells())
    choose_heights(sweep, room.costs, room.sums, cell / sweep.side, cell % sweep.side, 0.0F);
}

}  // namespace

std::size_t sweep_room(const HeightSweep& sweep) {
  return 2 * std::size_t(sweep.volume_floats()) + sweep.path_floats() + sweep.reference_floats() +
         std::size_t(lesser(sweep.height_count, heights_at_once)) * sweep.slice_floats();
}

cudaError_t launch_sweep(const HeightSweep& sweep, cudaStream_t stream) {
  SweepRoom room{nullptr, sweep.room + sweep.reference_floats()};
  room.sums = room.costs + sweep.volume_floats();
  room.paths = room.sums + sweep.volume_floats();
  room.slices = room.paths + sweep.path_floats();
  cudaError_t status = cudaSuccess;
  const auto start = [&](auto kernel, int threads, int rows, int per_block, auto... heights) {
    if (status != cudaSuccess) return;
    status = launch(kernel, dim3(parts_of(threads, per_block), rows), per_block, stream, sweep,
                    room, heights...);
  };
  for (int first = 0; first < sweep.height_count; first += heights_at_once) {
    const int last = lesser(first + heights_at_once, sweep.height_count), count = last - first;
    start(sweep_resampling_kernel, count * sweep.sample_columns(), sweep.photo_count, sweep_threads,
          first, last);
    if (first == 0) start(sweep_normalising_kernel, sweep.side, 1, sweep_threads);
    start(sweep_cost_kernel, count * sweep.side, 1, sweep_threads, first, last);
  }
  start(sweep_path_kernel<true>, sweep.side, 1, warp_lanes);
  start(sweep_path_kernel<false>, sweep.side, 1, warp_lanes);
  start(sweep_choice_kernel, sweep.cells(), 1, sweep_threads);
  return status;
}

}  // namespace recto
