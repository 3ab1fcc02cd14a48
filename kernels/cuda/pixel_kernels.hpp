// Conversions of whole 8-bit images. Every pointer is to device memory, and a result's rows have
// room for a multiple of four pixels.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/shared/pixels.hpp"

namespace recto {

struct JpegPlanesOnCard {
  ImageView luma, blue, red;
  ChromaStep chroma;
};

[[nodiscard]] cudaError_t launch_to_rgb(const JpegPlanesOnCard& planes, MutableImageView rgb,
                                        cudaStream_t stream);

// Y, Cb or Cr, at the full size.
[[nodiscard]] cudaError_t launch_to_plane(ImageView rgb, int component, MutableImageView plane,
                                          cudaStream_t stream);

// Grey or RGB, by steps of 1, 2, 4 or 8 that are not both 1.
[[nodiscard]] cudaError_t launch_average(ImageView pixels, ChromaStep step, MutableImageView means,
                                         cudaStream_t stream);

// To four bytes a pixel, since a texture cannot have three.
[[nodiscard]] cudaError_t launch_spread(ImageView rgb, MutableImageView texels,
                                        cudaStream_t stream);

// The pixels, of any format, where these columns and rows cross.
[[nodiscard]] cudaError_t launch_gather(ImageView image, const int* columns, const int* rows,
                                        MutableImageView points, cudaStream_t stream);

}  // namespace recto
