#include "kernels/cpu/batch_loops.hpp"

#include <algorithm>

#include "kernels/shared/epipolar_search.hpp"
#include "kernels/shared/texel_projection.hpp"
#include "kernels/shared/texel_sampling.hpp"
#include "kernels/shared/triangulate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/batch_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/lane_taps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {

static_assert(texel_group % lanes == 0);

// The batch comes by value, so that the compiler knows that no store changes it.
HWY_NOINLINE HWY_FLATTEN void project_all(TexelBatch batch) {
  for (int i = 0; i < batch.count; i += lanes) project_texels<Floats>(batch, i);
}

template <typename Format>
HWY_NOINLINE HWY_FLATTEN void sample_all_as(TexelBatch batch) {
  LaneTaps<Format> taps{batch.photo};
  for (int i = 0; i < batch.count; i += lanes) sample_texels<Floats>(batch, taps, i);
}

void look_up_all(const TexelBatch& batch) {
  if (batch.texels != nullptr) project_all(batch);
  if (batch.colours == nullptr) return;
  with_layout(batch.photo.pixels.format, [](auto f) { return &sample_all_as<decltype(f)>; })(batch);
}

HWY_FLATTEN void triangulate_in_lanes(const TriangulationBatch& batch, int first, int last) {
  using Real = Lanes<double>;
  static_assert(points_per_group % Real::count == 0);
  Real cells[most_rig_cameras * PointView<Real>::cell_count];
  const RigCamera* cameras[most_rig_cameras];
  const bool is_dlt = batch.settings.method == TriangulationMethod::dlt;
  for (int point = first * points_per_group; point < last * points_per_group;
       point += Real::count) {
    triangulate_lanes<Real>(batch, point, {cells, cameras}, is_dlt);
  }
}

HWY_FLATTEN void search_in_lanes(const EpipolarSearch& search, int first, int last) {
  using Real = Lanes<float>;
  static_assert(seeds_per_task % Real::count == 0);
  for (int task = first; task < last; ++task) {
    for (int seed = 0; seed < seeds_per_task; seed += Real::count) {
      search_lanes<Real>(search, task, seed);
    }
  }
}

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recto {

HWY_EXPORT(look_up_all);
HWY_EXPORT(triangulate_in_lanes);
HWY_EXPORT(search_in_lanes);

void look_up_texels(const TexelBatch& batch) { HWY_DYNAMIC_DISPATCH(look_up_all)(batch); }

void triangulate_groups(const TriangulationBatch& batch, int first, int last) {
  HWY_DYNAMIC_DISPATCH(triangulate_in_lanes)(batch, first, last);
}

void search_tasks(const EpipolarSearch& search, int first, int last) {
  HWY_DYNAMIC_DISPATCH(search_in_lanes)(search, first, last);
}

}  // namespace recto
#endif
