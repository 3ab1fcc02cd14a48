// OpenCV's lens models, from normalised coordinates (X/Z, Y/Z) to pixels.
//
// Pixels: x to the right and y down; the centre of the top-left pixel is (0, 0).
#pragma once

#include "kernels/shared/scalar.hpp"

namespace recto {

// The default is no lens at all: pixels equal normalised coordinates.
template <typename T>
struct Lens {
  T fx = 1, fy = 1, cx = 0, cy = 0;
  T skew = 0;                        // In pixels: the K[0][1] of the camera matrix.
  T k1 = 0, k2 = 0, p1 = 0, p2 = 0;  // A fisheye uses k1 to k4 and nothing else.
  T k3 = 0, k4 = 0, k5 = 0, k6 = 0;
  // Past this squared radius the polynomial turns back and would fold unseen points into the frame.
  T max_r2 = T(1e30);
  bool fisheye = false;

  bool operator==(const Lens&) const = default;

  HOST_DEVICE bool is_rational() const { return k4 != 0 || k5 != 0 || k6 != 0; }
  HOST_DEVICE bool distorts() const {
    return fisheye || k1 != 0 || k2 != 0 || p1 != 0 || p2 != 0 || k3 != 0 || is_rational();
  }

  template <typename U>
  HOST_DEVICE Lens<U> cast() const {
    return {U(fx), U(fy), U(cx), U(cy), U(skew), U(k1),     U(k2),  U(p1),
            U(p2), U(k3), U(k4), U(k5), U(k6),   U(max_r2), fisheye};
  }
};

// A mapped point with the Jacobian of the map: x_by_v is the derivative of x by the second input.
template <typename Real>
struct MappedPoint {
  Real x, y;
  Real x_by_u, x_by_v, y_by_u, y_by_v;
  MaskOf<Real> valid;
};

// How much the lens scales a radius, and that factor's derivative by the squared radius.
template <typename Real>
struct RadialScale {
  Real factor, derivative;
};

template <typename Real, typename T>
HOST_DEVICE RadialScale<Real> radial_scale(const Lens<T>& lens, Real r2) {
  if (lens.fisheye) {
    const Real safe_r2 = greater(r2, Real(T(1e-12)));
    const Real radius = sqrt(safe_r2);
    const Real angle = atan(radius);
    const Real a2 = angle * angle;
    const Real bent = T(1) + a2 * (lens.k1 + a2 * (lens.k2 + a2 * (lens.k3 + a2 * lens.k4)));
    const Real bent_by_angle =
        T(1) + a2 * (3 * lens.k1 + a2 * (5 * lens.k2 + a2 * (7 * lens.k3 + a2 * (9 * lens.k4))));
    const Real factor = angle * bent / radius;
    return {factor, (bent_by_angle / (T(1) + r2) - factor) / (T(2) * safe_r2)};
  }
  const Real above = T(1) + r2 * (lens.k1 + r2 * (lens.k2 + r2 * lens.k3));
  const Real above_by_r2 = lens.k1 + r2 * (2 * lens.k2 + r2 * (3 * lens.k3));
  if (!lens.is_rational()) return {above, above_by_r2};
  const Real per_below = T(1) / (T(1) + r2 * (lens.k4 + r2 * (lens.k5 + r2 * lens.k6)));
  const Real below_by_r2 = lens.k4 + r2 * (2 * lens.k5 + r2 * (3 * lens.k6));
  const Real factor = above * per_below;
  return {factor, (above_by_r2 - factor * below_by_r2) * per_below};
}

// Normalised (u, v) to pixels. Inlining removes the Jacobian where it is not read.
template <typename Real, typename T>
HOST_DEVICE MappedPoint<Real> to_pixel(const Lens<T>& lens, Real u, Real v) {
  const Real r2 = u * u + v * v;
  const RadialScale<Real> radial = radial_scale(lens, r2);
  const Real x = u * radial.factor + (2 * lens.p1) * u * v + lens.p2 * (r2 + T(2) * u * u);
  const Real y = v * radial.factor + (2 * lens.p2) * u * v + lens.p1 * (r2 + T(2) * v * v);
  const Real growth = T(2) * radial.derivative;
  const Real across = growth * u * v + (2 * lens.p1) * u + (2 * lens.p2) * v;
  const Real x_by_u = radial.factor + growth * u * u + (2 * lens.p1) * v + (6 * lens.p2) * u;
  const Real y_by_v = radial.factor + growth * v * v + (6 * lens.p1) * v + (2 * lens.p2) * u;
  return {lens.fx * x + lens.skew * y + lens.cx,
          lens.fy * y + lens.cy,
          lens.fx * x_by_u + lens.skew * across,
          lens.fx * across + lens.skew * y_by_v,
          lens.fy * across,
          lens.fy * y_by_v,
          r2 <= Real(lens.max_r2)};
}

template <typename Real>
struct Undistorted {
  Real u, v;
  MaskOf<Real> converged;
};

// Pixels to normalised coordinates, by Newton's method. OpenCV's fixed-point iteration stalls at
// the corners of a wide lens.
template <typename Real, typename T>
HOST_DEVICE Undistorted<Real> from_pixel(const Lens<T>& lens, Real x_px, Real y_px) {
  Real v = (y_px - lens.cy) * (1 / lens.fy);
  Real u = (x_px - lens.cx - lens.skew * v) * (1 / lens.fx);
  if (!lens.distorts()) return {u, v, abs(u) + abs(v) < Real(T(1e30))};

  // A pincushion lens can put the first guess past the fold, where Newton would find a false root.
  const Real draw_in = sqrt(lesser(Real(T(1)), T(0.8) * lens.max_r2 / (u * u + v * v + T(1e-20))));
  u = u * draw_in;
  v = v * draw_in;
  const Real tolerance_px = T(sizeof(T) == 4 ? 2e-6 : 1e-11) * (lens.fx + abs(x_px) + abs(y_px));
  for (int step = 0;; ++step) {
    const MappedPoint<Real> at = to_pixel(lens, u, v);
    const Real residual_x = x_px - at.x;
    const Real residual_y = y_px - at.y;
    const Real residual_px = abs(residual_x) + abs(residual_y);
    const MaskOf<Real> moving = residual_px > tolerance_px;
    if (!any(moving) || step == 30)
      return {u, v, MaskOf<Real>(at.valid & (residual_px <= tolerance_px))};

    const Real per_area = T(1) / (at.x_by_u * at.y_by_v - at.x_by_v * at.y_by_u);
    const Real next_u = u + (at.y_by_v * residual_x - at.x_by_v * residual_y) * per_area;
    const Real next_v = v + (at.x_by_u * residual_y - at.y_by_u * residual_x) * per_area;
    // A step that would cross the fold goes only halfway to it.
    const Real next_r2 = next_u * next_u + next_v * next_v;
    const Real halfway_r2 = T(0.5) * (u * u + v * v + lens.max_r2);
    const Real shorten =
        select(next_r2 > Real(lens.max_r2), sqrt(halfway_r2 / next_r2), Real(T(1)));
    u = select(moving, next_u * shorten, u);
    v = select(moving, next_v * shorten, v);
  }
}

// The lens with max_r2 set to where its radial curve first stops rising.
[[nodiscard]] inline Lens<double> with_fold_limit(Lens<double> lens) {
  lens.max_r2 = 1e30;
  if (!lens.distorts()) return lens;
  for (double r2 = 1e-3; r2 < 1e4; r2 *= 1.02) {
    const RadialScale<double> radial = radial_scale(lens, r2 * 1.02);
    if (!(radial.factor > 0 && radial.factor + 2 * r2 * 1.02 * radial.derivative > 0)) {
      lens.max_r2 = r2;
      break;
    }
  }
  return lens;
}

}  // namespace recto
