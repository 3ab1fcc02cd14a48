#include "kernels/cpu/batch_loops.hpp"
#include "kernels/shared/descriptor_search.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/descriptor_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {

#if RECTO_HAS_32_BYTE_LANES || HWY_TARGET == HWY_SSE4
using Words = Lanes<std::int32_t>;

inline Words operator+(Words a, Words b) { return hn::Add(a.raw, b.raw); }
inline Words operator<<(Words a, int bits) { return hn::ShiftLeftSame(a.raw, bits); }
inline Words lesser(Words a, Words b) { return hn::Min(a.raw, b.raw); }
inline Words greater(Words a, Words b) { return hn::Max(a.raw, b.raw); }

// Each lane keeps two sums of 16 bits, which spares the second multiplication that would widen
// them. Highway 1.0 lacks the instruction.
inline Words add_products(Words sums, Words bytes, Words others) {
#if RECTO_HAS_32_BYTE_LANES
  sums.raw.raw =
      _mm256_add_epi16(sums.raw.raw, _mm256_maddubs_epi16(bytes.raw.raw, others.raw.raw));
#else
  sums.raw.raw = _mm_add_epi16(sums.raw.raw, _mm_maddubs_epi16(bytes.raw.raw, others.raw.raw));
#endif
  return sums;
}

inline Words total_of(Words sums) {
  return hn::And(hn::Add(sums.raw, hn::ShiftRight<16>(sums.raw)), Words(0xFFFF).raw);
}
#else
using Words = std::int32_t;
#endif

HWY_FLATTEN void search_in_words(const DescriptorSearch& search, int first, int last) {
  constexpr int step = queries_per_lane * sizeof(Words) / sizeof(std::int32_t);
  static_assert(queries_per_task % step == 0);
  for (std::size_t query = std::size_t(first) * queries_per_task;
       query < std::size_t(last) * queries_per_task; query += step) {
    search_descriptors<Words>(search, query);
  }
}

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recto {

HWY_EXPORT(search_in_words);

void search_tasks(const DescriptorSearch& search, int first, int last) {
  HWY_DYNAMIC_DISPATCH(search_in_words)(search, first, last);
}

}  // namespace recto
#endif
