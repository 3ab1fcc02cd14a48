// Weighted linear least squares in three unknowns.
//
// Locals of these types are not const in the kernels: g++ 12 would keep them out of registers.
#pragma once

#include "kernels/shared/scalar.hpp"

namespace recto {

template <typename Real>
struct Vec3 {
  Real x, y, z;
};

template <typename Real>
HOST_DEVICE Vec3<Real> operator+(const Vec3<Real>& a, const Vec3<Real>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <typename Real>
HOST_DEVICE Vec3<Real> operator*(Real factor, const Vec3<Real>& a) {
  return {factor * a.x, factor * a.y, factor * a.z};
}

template <typename Real>
HOST_DEVICE Real dot(const Vec3<Real>& a, const Vec3<Real>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <typename Real>
HOST_DEVICE Vec3<Real> cross(const Vec3<Real>& a, const Vec3<Real>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <typename Real>
HOST_DEVICE Vec3<Real> select(MaskOf<Real> condition, const Vec3<Real>& a, const Vec3<Real>& b) {
  return {select(condition, a.x, b.x), select(condition, a.y, b.y), select(condition, a.z, b.z)};
}

template <typename Real>
struct Symmetric3 {
  Real xx, xy, xz, yy, yz, zz;

  HOST_DEVICE static Symmetric3 zero() { return {0.0, 0.0, 0.0, 0.0, 0.0, 0.0}; }

  // Adds a b', which the caller knows to be symmetric.
  HOST_DEVICE void add_product(const Vec3<Real>& a, const Vec3<Real>& b) {
    xx += a.x * b.x, xy += a.x * b.y, xz += a.x * b.z;
    yy += a.y * b.y, yz += a.y * b.z, zz += a.z * b.z;
  }

  HOST_DEVICE Vec3<Real> times(const Vec3<Real>& a) const {
    return {xx * a.x + xy * a.y + xz * a.z, xy * a.x + yy * a.y + yz * a.z,
            xz * a.x + yz * a.y + zz * a.z};
  }

  HOST_DEVICE Real trace() const { return xx + yy + zz; }

  HOST_DEVICE Symmetric3 adjugate() const {
    return {yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy,
            xx * zz - xz * xz, xy * xz - xx * yz, xx * yy - xy * xy};
  }

  HOST_DEVICE Real determinant() const {
    Symmetric3 minors = adjugate();
    return xx * minors.xx + xy * minors.xy + xz * minors.xz;
  }

  HOST_DEVICE MaskOf<Real> is_positive_definite() const {
    return (xx > Real(0.0)) & (adjugate().zz > Real(0.0)) & (determinant() > Real(0.0));
  }

  // Not finite for a singular matrix.
  HOST_DEVICE Symmetric3 inverse() const {
    Symmetric3 a = adjugate();
    const Real scale = Real(1.0) / determinant();
    return {scale * a.xx, scale * a.xy, scale * a.xz, scale * a.yy, scale * a.yz, scale * a.zz};
  }
};

// gradient . unknowns = value
template <typename Real>
struct LinearEquation {
  Vec3<Real> gradient;
  Real value;

  HOST_DEVICE Real residual(const Vec3<Real>& unknowns) const {
    return value - dot(gradient, unknowns);
  }
};

template <typename Real>
struct NormalEquations {
  Symmetric3<Real> matrix = Symmetric3<Real>::zero();
  Vec3<Real> right_side{0.0, 0.0, 0.0};
  Real cost_at_zero = 0.0;  // The weighted sum of squared residuals where all unknowns are 0.

  // A negative weight takes an equation out again.
  HOST_DEVICE void add(const LinearEquation<Real>& equation, Real weight) {
    Vec3<Real> weighted = weight * equation.gradient;
    matrix.add_product(weighted, equation.gradient);
    right_side = right_side + equation.value * weighted;
    cost_at_zero += weight * equation.value * equation.value;
  }

  HOST_DEVICE Vec3<Real> solve() const { return matrix.inverse().times(right_side); }
};

}  // namespace recto
