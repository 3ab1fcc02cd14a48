// The shared kernels for texels, heights, markers, dots and descriptors as SIMD loops, on the
// calling thread.
#pragma once

#include "kernels/shared/backend.hpp"

namespace recto {

void look_up_texels(const TexelBatch& batch);
void sweep_heights(const HeightSweep& sweep);

// The groups of points, or the tasks, from `first` up to `last`.
void triangulate_groups(const TriangulationBatch& batch, int first, int last);
void search_tasks(const EpipolarSearch& search, int first, int last);
void search_tasks(const DescriptorSearch& search, int first, int last);

}  // namespace recto
