// The colour that a photo gives a texel.
#pragma once

#include "kernels/shared/filters.hpp"
#include "kernels/shared/texel_batch.hpp"

namespace recto {

// A lane that is not seen has no position, so it reads the photo's first pixel.
template <typename Real, typename Taps>
HOST_DEVICE auto filter_sight(const TexelBatch& batch, Taps& taps, int index, MaskOf<Real> seen) {
  const auto value = [&](int plane, float if_unseen) {
    return select(seen, load_at<Real>(batch.sights + plane * batch.count + index), Real(if_unseen));
  };
  const Real x = value(SightPlane::x, 0), y = value(SightPlane::y, 0);
  if (batch.filter == Filter::nearest) return sample_nearest(taps, x, y);
  if (batch.filter == Filter::linear) return sample_linear(taps, x, y);
  Footprint<Real> footprint{value(SightPlane::width, 1), value(SightPlane::height, 1),
                            value(SightPlane::shear, 0)};
  if (any(is_widened(footprint))) return sample_widened(taps, x, y, footprint);
  return sample_cubic(taps, x, y);
}

// As many texels from `index` on as `Real` has lanes. A masked pixel is a transparent one, so its
// colour reaches no texel, however wide the filter.
template <typename Real, typename Taps>
HOST_DEVICE void sample_texels(const TexelBatch& batch, Taps& taps, int index) {
  using Format = typename Taps::Format;
  const Real quality = load_at<Real>(batch.sights + SightPlane::quality * batch.count + index);
  const MaskOf<Real> seen = !(quality == Real(0.0F));
  if (!any(seen)) return;
  Colour<Real, Format> colour = filter_sight<Real>(batch, taps, index, seen);
  Real scale = 1.0F / Format::max_value, opaque = 1.0F;
  if constexpr (Format::has_alpha) {
    const Real alpha = colour.channel[Format::colours];
    opaque = select(alpha > Real(0.5F * Format::max_value), Real(1.0F), Real(0.0F));
    scale = scale / greater(alpha, Real(1.0F));
  }
  RECTO_UNROLL
  for (int c = 0; c < 3; ++c) {
    store_at(batch.colours + c * batch.count + index, colour.channel[c % Format::colours] * scale);
  }
  store_at(batch.colours + 3 * batch.count + index, opaque);
}

}  // namespace recto
