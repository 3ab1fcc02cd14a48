#pragma once

#include <cuda_runtime_api.h>

#include "kernels/shared/triangulation_batch.hpp"

namespace recto {

// The doubles of scratch memory that a batch needs.
[[nodiscard]] std::size_t triangulation_room(const TriangulationBatch& batch);

// Every pointer is to device memory.
[[nodiscard]] cudaError_t launch_triangulation(const TriangulationBatch& batch, double* room,
                                               cudaStream_t stream);

}  // namespace recto
