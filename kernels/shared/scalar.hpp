// The vocabulary of the shared kernels, for one number at a time.
//
// A kernel is a template on `Real`. CUDA and the tests use float or double; the CPU backend uses a
// SIMD vector of them (kernels/cpu/lanes-inl.hpp), which has the same functions. So a kernel
// chooses with select() and branches only on any() or all().
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#define RECTO_UNROLL _Pragma("unroll")
#define RECTO_UNROLL_ON_CARD RECTO_UNROLL  // So that the arrays which it indexes stay in registers.
#else
#define HOST_DEVICE inline __attribute__((always_inline))
#define RECTO_UNROLL _Pragma("GCC unroll 16")
#define RECTO_UNROLL_ON_CARD _Pragma("GCC unroll 2")
#endif

namespace recto {

template <typename T>
concept Scalar = std::floating_point<T> || std::integral<T>;

// bool for a scalar, one flag per lane for a vector.
template <typename Real>
using MaskOf = decltype(Real() < Real());

template <Scalar T>
HOST_DEVICE T select(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

template <Scalar T>
HOST_DEVICE T lesser(T a, T b) {
  return a < b ? a : b;
}

template <Scalar T>
HOST_DEVICE T greater(T a, T b) {
  return a > b ? a : b;
}

// How many parts of this size it takes to hold `count`.
template <std::integral T>
HOST_DEVICE T parts_of(T count, std::int64_t part) {
  return T((count + part - 1) / part);
}

template <std::integral T>
HOST_DEVICE T rounded_up(T value, std::int64_t step) {
  return T(parts_of(value, step) * step);
}

template <Scalar T>
HOST_DEVICE T largest_lane(T value) {
  return value;
}

HOST_DEVICE bool any(bool condition) { return condition; }
HOST_DEVICE bool all(bool condition) { return condition; }

// One value for each lane.
template <typename Real, typename T>
HOST_DEVICE Real load_at(const T* values) {
  if constexpr (Scalar<Real>) {
    return *values;
  } else {
    return Real::load(values);
  }
}

template <typename Real, typename T>
HOST_DEVICE void store_at(T* values, Real value) {
  if constexpr (Scalar<Real>) {
    *values = value;
  } else {
    value.store(values);
  }
}

// `index` is a whole number below 2^24.
HOST_DEVICE float look_up(const float* table, float index) { return table[int(index)]; }

using std::abs;
using std::atan;
using std::floor;
using std::sqrt;

template <typename Real>
HOST_DEVICE Real clamped(Real value, Real low, Real high) {
  return lesser(greater(value, low), high);
}

}  // namespace recto
