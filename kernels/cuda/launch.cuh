// What every kernel's source needs.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "kernels/shared/scalar.hpp"

#define ON_CARD __device__ __forceinline__

#ifdef __CUDACC__
#define RECTO_ROLLED _Pragma("unroll 1")
#else
#define RECTO_ROLLED
#endif

namespace recto {

inline constexpr unsigned warp_lanes = 32, whole_warp = ~0U;

ON_CARD int thread_in_grid() { return int(blockIdx.x * blockDim.x + threadIdx.x); }

template <typename... Parameters, typename... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, cudaStream_t stream,
                   const Arguments&... arguments) {
  const cudaLaunchConfig_t config{blocks, threads, 0, stream};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

}  // namespace recto
