#include "kernels/cuda/epipolar_kernel.hpp"
#include "kernels/cuda/launch.cuh"

namespace recto {
namespace {

constexpr int epipolar_threads = 128;

// A thread for each seed of each task.
__global__ void __launch_bounds__(epipolar_threads)
    epipolar_kernel(const __grid_constant__ EpipolarSearch search) {
  const int task = thread_in_grid() / seeds_per_task, seed = thread_in_grid() % seeds_per_task;
  if (task < search.task_count) search_lanes<float>(search, task, seed);
}

}  // namespace

cudaError_t launch_epipolar_search(const EpipolarSearch& search, cudaStream_t stream) {
  return launch(epipolar_kernel, parts_of(search.task_count * seeds_per_task, epipolar_threads),
                epipolar_threads, stream, search);
}

}  // namespace recto
