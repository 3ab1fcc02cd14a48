#pragma once

#include "kernels/shared/texel_batch.hpp"

namespace recto {

// On the calling thread: a batch is a part of one tile, and tiles run in parallel.
void look_up_texels(const TexelBatch& batch);

}  // namespace recto
