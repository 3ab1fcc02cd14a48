// The colour that a photo gives a texel: filtered, then equalised.
#pragma once

#include "kernels/shared/filters.hpp"
#include "kernels/shared/texel_batch.hpp"

namespace recto {

template <typename Real, typename Taps>
HOST_DEVICE auto filter_sight(const TexelSampling& batch, Taps& taps, int index) {
  const float* first = batch.sights + index;
  const Real x = load_at<Real>(first + SightPlane::x * batch.count);
  const Real y = load_at<Real>(first + SightPlane::y * batch.count);
  if (batch.filter == Filter::nearest) return sample_nearest(taps, x, y);
  if (batch.filter == Filter::linear) return sample_linear(taps, x, y);
  Footprint<Real> footprint{load_at<Real>(first + SightPlane::width * batch.count),
                            load_at<Real>(first + SightPlane::height * batch.count),
                            load_at<Real>(first + SightPlane::shear * batch.count)};
  if (any(is_widened(footprint))) return sample_widened(taps, x, y, footprint);
  return sample_cubic(taps, x, y);
}

template <typename Real>
HOST_DEVICE Real along_curve(const float* knots, Real value) {
  const Real place = value * float(tone_curve_knots - 1);
  const Real knot = lesser(floor(place), Real(float(tone_curve_knots - 2)));
  const Real below = look_up(knots, knot);
  return below + (look_up(knots + 1, knot) - below) * (place - knot);
}

// As many texels from `index` on as `Real` has lanes. A masked pixel is a transparent one, so its
// colour reaches no texel, however wide the filter.
template <typename Real, typename Taps>
HOST_DEVICE void sample_texels(const TexelSampling& batch, Taps& taps, int index) {
  using Format = typename Taps::Format;
  Colour<Real, Format> colour = filter_sight<Real>(batch, taps, index);
  Real scale = 1.0F / Format::max_value, opaque = 1.0F;
  if constexpr (Format::has_alpha) {
    const Real alpha = colour.channel[Format::colours];
    opaque = select(alpha > Real(0.5F * Format::max_value), Real(1.0F), Real(0.0F));
    scale = scale / greater(alpha, Real(1.0F));
  }
  RECTO_UNROLL
  for (int c = 0; c < 3; ++c) {
    const Real gain = load_at<Real>(batch.gains + c * batch.count + index);
    Real value =
        clamped(colour.channel[c % Format::colours] * scale * gain, Real(0.0F), Real(1.0F));
    if (batch.curves != nullptr) value = along_curve(batch.curves + c * tone_curve_knots, value);
    store_at(batch.colours + c * batch.count + index, value);
  }
  store_at(batch.colours + 3 * batch.count + index, opaque);
}

}  // namespace recto
