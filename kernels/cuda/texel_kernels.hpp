#pragma once

#include <cuda_runtime_api.h>

#include "kernels/shared/texel_batch.hpp"

namespace recto {

[[nodiscard]] cudaError_t launch_projection(const TexelBatch& batch, cudaStream_t stream);
[[nodiscard]] cudaError_t launch_sampling(const TexelBatch& batch, cudaStream_t stream);

}  // namespace recto
