#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launch.cuh"
#include "kernels/shared/descriptor_search.hpp"
#include "kernels/shared/epipolar_search.hpp"
#include "kernels/shared/texel_projection.hpp"
#include "kernels/shared/texel_sampling.hpp"

namespace recto {
namespace {

constexpr int texel_threads = 256, epipolar_threads = 128, descriptor_threads = 128;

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

// A warp for each task. Its queries stay in registers, and all its lanes read the same candidate,
// which the cache broadcasts.
__global__ void __launch_bounds__(descriptor_threads)
    descriptor_kernel(const __grid_constant__ DescriptorSearch search) {
  static_assert(queries_per_task == warp_lanes * queries_per_lane);
  const std::size_t query = std::size_t(thread_in_grid()) * queries_per_lane;
  if (query < search.query_count()) search_descriptors<std::int32_t>(search, query);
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

cudaError_t launch_descriptor_search(const DescriptorSearch& search, cudaStream_t stream) {
  return launch(descriptor_kernel, parts_of(search.task_count * warp_lanes, descriptor_threads),
                descriptor_threads, stream, search);
}

}  // namespace recto
