// Where an output pixel lies in the photo, and how much of the photo it covers.
#pragma once

#include "kernels/shared/warp.hpp"

namespace recto {

// Pixels are mapped in floats, by their offset from an anchor that is mapped in doubles. Anchors
// sit at multiples of this, so a pixel's value does not depend on the tile that holds it.
inline constexpr int anchor_columns = 256;

// A PhotoMapping as the kernels want it.
struct KernelMapping {
  double homography[9];
  Lens<float> lens;
  bool distorts;  // If not, the homography gives pixels.
};

inline KernelMapping for_kernel(const PhotoMapping& mapping) {
  const Lens<double>& lens = mapping.lens;
  KernelMapping result{{}, lens.cast<float>(), lens.distorts()};
  for (int i = 0; i < 3; ++i) {
    const double u = mapping.homography[i], v = mapping.homography[3 + i];
    const double w = mapping.homography[6 + i];
    result.homography[i] = result.distorts ? u : lens.fx * u + lens.skew * v + lens.cx * w;
    result.homography[3 + i] = result.distorts ? v : lens.fy * v + lens.cy * w;
    result.homography[6 + i] = w;
  }
  return result;
}

// The three homogeneous coordinates at one pixel, and their steps.
struct Anchor {
  float at[3], per_column[3], per_row[3];
};

HOST_DEVICE Anchor anchor_at(const KernelMapping& mapping, int column, int row) {
  Anchor anchor;
  RECTO_UNROLL
  for (int i = 0; i < 3; ++i) {
    const double* h = mapping.homography + 3 * i;
    anchor.at[i] = float(h[0] * column + h[1] * row + h[2]);
    anchor.per_column[i] = float(h[0]);
    anchor.per_row[i] = float(h[1]);
  }
  return anchor;
}

// Homography and lens in one step. The Jacobian is along the output's columns (u) and rows (v).
template <typename Real>
HOST_DEVICE MappedPoint<Real> map_to_photo(const KernelMapping& mapping, const Anchor& anchor,
                                           Real columns_on) {
  const Real w = anchor.at[2] + anchor.per_column[2] * columns_on;
  const Real per_w = 1.0F / w;
  const Real x = (anchor.at[0] + anchor.per_column[0] * columns_on) * per_w;
  const Real y = (anchor.at[1] + anchor.per_column[1] * columns_on) * per_w;
  const Real x_by_u = (anchor.per_column[0] - x * anchor.per_column[2]) * per_w;
  const Real x_by_v = (anchor.per_row[0] - x * anchor.per_row[2]) * per_w;
  const Real y_by_u = (anchor.per_column[1] - y * anchor.per_column[2]) * per_w;
  const Real y_by_v = (anchor.per_row[1] - y * anchor.per_row[2]) * per_w;
  if (!mapping.distorts) return {x, y, x_by_u, x_by_v, y_by_u, y_by_v, w > Real(0.0F)};

  MappedPoint<Real> bent = to_pixel(mapping.lens, x, y);
  return {bent.x,
          bent.y,
          bent.x_by_u * x_by_u + bent.x_by_v * y_by_u,
          bent.x_by_u * x_by_v + bent.x_by_v * y_by_v,
          bent.y_by_u * x_by_u + bent.y_by_v * y_by_u,
          bent.y_by_u * x_by_v + bent.y_by_v * y_by_v,
          MaskOf<Real>((w > Real(0.0F)) & bent.valid)};
}

// A photo reaches half a pixel past the centres of its outer pixels.
template <typename Real>
HOST_DEVICE MaskOf<Real> is_in_photo(const MappedPoint<Real>& point, int width, int height) {
  return point.valid & (point.x >= Real(-0.5F)) & (point.x <= Real(float(width) - 0.5F)) &
         (point.y >= Real(-0.5F)) & (point.y <= Real(float(height) - 0.5F));
}

// The parallelogram, in photo pixels, that the filter is stretched to: `height` rows, each `width`
// wide and moved sideways by `shear` from the row above. {1, 1, 0} is plain interpolation.
template <typename Real>
struct Footprint {
  Real width, height, shear;
};

// A shrink this slight makes no visible moiré, and plain interpolation is several times faster.
inline constexpr float unfiltered_shrink = 1.1F;
// Bounds the work for one pixel.
inline constexpr float widest_footprint_px = 1024;

// The ellipse that an output pixel covers in the photo, J J', by its squared axes.
template <typename Real>
struct Ellipse {
  Real xy, yy;
  Real mean, spread;  // The squared axes are mean + spread and mean - spread.
};

template <typename Real>
HOST_DEVICE Ellipse<Real> ellipse_of(const MappedPoint<Real>& point) {
  const Real xx = point.x_by_u * point.x_by_u + point.x_by_v * point.x_by_v;
  const Real xy = point.x_by_u * point.y_by_u + point.x_by_v * point.y_by_v;
  const Real yy = point.y_by_u * point.y_by_u + point.y_by_v * point.y_by_v;
  const Real half_gap = 0.5F * (xx - yy);
  return {xy, yy, 0.5F * (xx + yy), sqrt(half_gap * half_gap + xy * xy)};
}

// Raises an axis that does not shrink to 1. The ramp keeps the sharpness from changing at a line.
template <typename Real>
HOST_DEVICE Real filtered_axis(Real squared_axis) {
  const Real ramp = 1.0F + 2.0F * (squared_axis - unfiltered_shrink * unfiltered_shrink);
  return clamped(lesser(ramp, squared_axis), Real(1.0F),
                 Real(widest_footprint_px * widest_footprint_px));
}

// Each axis of the ellipse is widened on its own, so an oblique view stays sharp across its
// foreshortening. The Cholesky factor of the result has whole photo rows for sides.
template <typename Real>
HOST_DEVICE Footprint<Real> footprint_of(const MappedPoint<Real>& point) {
  const Ellipse<Real> ellipse = ellipse_of(point);
  const Real major = filtered_axis(ellipse.mean + ellipse.spread);
  const Real minor = filtered_axis(ellipse.mean - ellipse.spread);
  const Real kept = 0.5F * (major - minor) / (ellipse.spread + 1e-12F);
  const Real yy = greater(0.5F * (major + minor) + kept * (ellipse.yy - ellipse.mean), Real(1.0F));
  const Real per_yy = 1.0F / yy;
  return {sqrt(major * minor * per_yy), sqrt(yy), kept * ellipse.xy * per_yy};
}

}  // namespace recto
