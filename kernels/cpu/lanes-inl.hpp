// SIMD vectors with the vocabulary of kernels/shared/scalar.hpp, once per instruction set.
//
// The shared kernels are compiled for no instruction set in particular, so these functions must
// not be always_inline. Mark the loop that calls a kernel HWY_FLATTEN instead.
// g++ 12 keeps a `const` struct of vectors in memory, so hot loops declare such results mutable.

// Highway's foreach_target.h includes this file again for each instruction set.
#if defined(RECTO_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RECTO_LANES_INL
#undef RECTO_LANES_INL
#else
#define RECTO_LANES_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The float kernels gather their data in 16-byte pieces, which gains nothing from vectors of over
// 32 bytes. AVX-512 gives them its masks and twice the registers.
template <typename T>
using LaneTag = hn::CappedTag<T, 32 / sizeof(T)>;

#undef RECTO_HAS_32_BYTE_LANES
#define RECTO_HAS_32_BYTE_LANES (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2)

template <typename T>
struct LaneMask {
  hn::Mask<LaneTag<T>> raw;
};

template <typename T>
struct Lanes {
  using Tag = LaneTag<T>;
  static constexpr int count = hn::MaxLanes(Tag());

  hn::Vec<Tag> raw;

  Lanes() = default;
  Lanes(hn::Vec<Tag> vector) : raw(vector) {}
  Lanes(T value) : raw(hn::Set(Tag(), value)) {}

  static Lanes load(const T* values) { return hn::LoadU(Tag(), values); }
  static Lanes counting_from(T first) { return hn::Iota(Tag(), first); }
  void store(T* values) const { hn::StoreU(raw, Tag(), values); }
};

// Friends defined inside a class template would lose the instruction set, hence plain overloads.
#define RECTO_DEFINE_LANE_FUNCTIONS(T)                                                           \
  inline Lanes<T> operator+(Lanes<T> a, Lanes<T> b) { return hn::Add(a.raw, b.raw); }            \
  inline Lanes<T> operator-(Lanes<T> a, Lanes<T> b) { return hn::Sub(a.raw, b.raw); }            \
  inline Lanes<T> operator*(Lanes<T> a, Lanes<T> b) { return hn::Mul(a.raw, b.raw); }            \
  inline Lanes<T> operator/(Lanes<T> a, Lanes<T> b) { return hn::Div(a.raw, b.raw); }            \
  inline Lanes<T> operator-(Lanes<T> a) { return hn::Neg(a.raw); }                               \
  inline Lanes<T>& operator+=(Lanes<T>& a, Lanes<T> b) { return a = a + b; }                     \
  inline Lanes<T>& operator-=(Lanes<T>& a, Lanes<T> b) { return a = a - b; }                     \
  inline Lanes<T>& operator*=(Lanes<T>& a, Lanes<T> b) { return a = a * b; }                     \
  inline LaneMask<T> operator<(Lanes<T> a, Lanes<T> b) { return {hn::Lt(a.raw, b.raw)}; }        \
  inline LaneMask<T> operator<=(Lanes<T> a, Lanes<T> b) { return {hn::Le(a.raw, b.raw)}; }       \
  inline LaneMask<T> operator>(Lanes<T> a, Lanes<T> b) { return b < a; }                         \
  inline LaneMask<T> operator>=(Lanes<T> a, Lanes<T> b) { return b <= a; }                       \
  inline LaneMask<T> operator==(Lanes<T> a, Lanes<T> b) { return {hn::Eq(a.raw, b.raw)}; }       \
  inline LaneMask<T> operator&(LaneMask<T> a, LaneMask<T> b) { return {hn::And(a.raw, b.raw)}; } \
  inline LaneMask<T> operator|(LaneMask<T> a, LaneMask<T> b) { return {hn::Or(a.raw, b.raw)}; }  \
  inline LaneMask<T> operator!(LaneMask<T> a) { return {hn::Not(a.raw)}; }                       \
  inline bool any(LaneMask<T> a) { return !hn::AllFalse(Lanes<T>::Tag(), a.raw); }               \
  inline bool all(LaneMask<T> a) { return hn::AllTrue(Lanes<T>::Tag(), a.raw); }                 \
  inline Lanes<T> select(LaneMask<T> condition, Lanes<T> if_true, Lanes<T> if_false) {           \
    return hn::IfThenElse(condition.raw, if_true.raw, if_false.raw);                             \
  }                                                                                              \
  inline Lanes<T> lesser(Lanes<T> a, Lanes<T> b) { return hn::Min(a.raw, b.raw); }               \
  inline Lanes<T> greater(Lanes<T> a, Lanes<T> b) { return hn::Max(a.raw, b.raw); }              \
  inline Lanes<T> abs(Lanes<T> a) { return hn::Abs(a.raw); }                                     \
  inline Lanes<T> atan(Lanes<T> a) { return hn::Atan(Lanes<T>::Tag(), a.raw); }                  \
  inline Lanes<T> floor(Lanes<T> a) { return hn::Floor(a.raw); }                                 \
  inline Lanes<T> sqrt(Lanes<T> a) { return hn::Sqrt(a.raw); }                                   \
  inline T largest_lane(Lanes<T> a) { return hn::GetLane(hn::MaxOfLanes(Lanes<T>::Tag(), a.raw)); }

RECTO_DEFINE_LANE_FUNCTIONS(float)
RECTO_DEFINE_LANE_FUNCTIONS(double)
#undef RECTO_DEFINE_LANE_FUNCTIONS

inline Lanes<float> look_up(const float* table, Lanes<float> index) {
  return hn::GatherIndex(Lanes<float>::Tag(), table,
                         hn::ConvertTo(LaneTag<std::int32_t>(), index.raw));
}

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
