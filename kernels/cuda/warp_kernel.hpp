#pragma once

#include <cuda_runtime_api.h>

#include "kernels/shared/gpu_workspace.hpp"

namespace recto {

// Whether the texture unit is precise enough. Its weights have eight bits, which keeps the linear
// filter within one level of 255, and a float must hold a position to such a step.
inline bool suits_texture_unit(ImageView source, Filter filter, PixelFormat output) {
  return filter == Filter::linear && source.format.sample_bytes == 1 && output.sample_bytes == 1 &&
         !source.format.has_alpha() && greater(source.width, source.height) <= 1 << 15;
}

// Every pointer is to device memory.
[[nodiscard]] cudaError_t launch_warp(const CardSource& source, const WarpTile& tile,
                                      cudaStream_t stream);

}  // namespace recto
