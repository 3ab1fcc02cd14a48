// The shared texel kernels as SIMD loops.
#include "kernels/cpu/texel_loops.hpp"

#include <algorithm>

#include "kernels/shared/texel_projection.hpp"
#include "kernels/shared/texel_sampling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/texel_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/lane_taps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {

static_assert(texel_group % lanes == 0);

inline Floats look_up(const float* table, Floats index) {
  return hn::GatherIndex(Floats::Tag(), table,
                         hn::ConvertTo(hn::ScalableTag<std::int32_t>(), index.raw));
}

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

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recto {

HWY_EXPORT(look_up_all);

void look_up_texels(const TexelBatch& batch) { HWY_DYNAMIC_DISPATCH(look_up_all)(batch); }

}  // namespace recto
#endif
