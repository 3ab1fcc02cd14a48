#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/shared/epipolar_search.hpp"
#include "kernels/shared/texel_projection.hpp"
#include "kernels/shared/texel_sampling.hpp"

namespace recto {
namespace {

constexpr int texel_threads = 256, epipolar_threads = 128;

__global__ void __launch_bounds__(texel_threads)
    projection_kernel(const __grid_constant__ TexelBatch batch) {
  if (thread_in_grid() < batch.count) project_texels<float>(batch, thread_in_grid());
}

template <typename Format>
__global__ void __launch_bounds__(texel_threads)
    sampling_kernel(const __grid_constant__ TexelBatch batch) {
  const ScalarTaps<Format> taps{batch.photo};
  if (thread_in_grid() < batch.count) sample_texels<float>(batch, taps, thread_in_grid());
}

// A thread for each seed of each task.
__global__ void __launch_bounds__(epipolar_threads)
    epipolar_kernel(const __grid_constant__ EpipolarSearch search) {
  const int task = thread_in_grid() / seeds_per_task, seed = thread_in_grid() % seeds_per_task;
  if (task < search.task_count) search_lanes<float>(search, task, seed);
}

}  // namespace

cudaError_t launch_projection(const TexelBatch& batch, cudaStream_t stream) {
  return launch(projection_kernel, parts_of(batch.count, texel_threads), texel_threads, stream,
                batch);
}

cudaError_t launch_sampling(const TexelBatch& batch, cudaStream_t stream) {
  const auto kernel = with_layout(batch.photo.pixels.format,
                                  [](auto format) { return &sampling_kernel<decltype(format)>; });
  return launch(kernel, parts_of(batch.count, texel_threads), texel_threads, stream, batch);
}

cudaError_t launch_epipolar_search(const EpipolarSearch& search, cudaStream_t stream) {
  return launch(epipolar_kernel, parts_of(search.task_count * seeds_per_task, epipolar_threads),
                epipolar_threads, stream, search);
}

}  // namespace recto
