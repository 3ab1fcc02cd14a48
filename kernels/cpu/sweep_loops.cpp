#include "kernels/cpu/batch_loops.hpp"
#include "kernels/shared/sweep_stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/sweep_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {

using Cells = Lanes<float>;
constexpr int cell_lanes = Cells::count;
static_assert(sweep_group % cell_lanes == 0);

inline QuadLevels<Cells> quad_at(const std::uint32_t* quads, Cells index) {
  const LaneTag<std::int32_t> words;
  const auto* table = reinterpret_cast<const std::int32_t*>(quads);
#if RECTO_HAS_32_BYTE_LANES
  // Eight broadcasts are quicker than a gather on AMD's cores.
  alignas(32) std::uint32_t at[cell_lanes];
  _mm256_store_si256(reinterpret_cast<__m256i*>(at), _mm256_cvttps_epi32(index.raw.raw));
  asm("" : "+m"(at));  // Loading them again is quicker than extracting them.
  __m256i lanes[cell_lanes];
  RECTO_UNROLL
  for (int i = 0; i < cell_lanes; ++i) lanes[i] = _mm256_set1_epi32(table[at[i]]);
  RECTO_UNROLL
  for (int i = 0; i < cell_lanes; i += 2)
    lanes[i] = _mm256_blend_epi32(lanes[i], lanes[i + 1], 0xAA);
  const hn::Vec256<std::int32_t> quad{
      _mm256_blend_epi32(_mm256_blend_epi32(lanes[0], lanes[2], 0xCC),
                         _mm256_blend_epi32(lanes[4], lanes[6], 0xCC), 0xF0)};
#else
  const auto quad = hn::GatherIndex(words, table, hn::ConvertTo(words, index.raw));
#endif
  const auto byte = hn::Set(words, 255);
  return {hn::ConvertTo(Cells::Tag(), hn::And(quad, byte)),
          hn::ConvertTo(Cells::Tag(), hn::And(hn::ShiftRight<8>(quad), byte)),
          hn::ConvertTo(Cells::Tag(), hn::And(hn::ShiftRight<16>(quad), byte)),
          hn::ConvertTo(Cells::Tag(), hn::And(hn::ShiftRight<24>(quad), byte))};
}

// A square of vectors, which lie so far apart.
inline void transpose_cells(const float* from, std::ptrdiff_t from_stride, float* to,
                            std::ptrdiff_t to_stride) {
  Cells rows[cell_lanes];
  RECTO_UNROLL
  for (int i = 0; i < cell_lanes; ++i) rows[i] = Cells::load(from + i * from_stride);
#if HWY_TARGET != HWY_SCALAR
  RECTO_UNROLL
  for (int round = 1; round < cell_lanes; round *= 2) {
    Cells sorted[cell_lanes];
    RECTO_UNROLL
    for (int i = 0; i < cell_lanes; i += 2) {
      sorted[i / 2] = hn::ConcatEven(Cells::Tag(), rows[i + 1].raw, rows[i].raw);
      sorted[(cell_lanes + i) / 2] = hn::ConcatOdd(Cells::Tag(), rows[i + 1].raw, rows[i].raw);
    }
    RECTO_UNROLL
    for (int i = 0; i < cell_lanes; ++i) rows[i] = sorted[i];
  }
#endif
  RECTO_UNROLL
  for (int i = 0; i < cell_lanes; ++i) rows[i].store(to + i * to_stride);
}

// The sweep comes by value, so that the compiler knows that no store changes it. One height at a
// time keeps all that is worked out for it in the cache.
HWY_NOINLINE HWY_FLATTEN void find_costs(HeightSweep sweep, float* costs) {
  const SweepSlice slice{sweep, sweep.room + sweep.reference_floats()};
  for (int height = 0; height < sweep.height_count; ++height) {
    for (int photo = height == 0 ? 0 : 1; photo < sweep.photo_count; ++photo) {
      for (int column = 0; column < sweep.sample_columns(); column += cell_lanes)
        resample_columns<Cells>(slice, height, photo, column);
    }
    for (int column = 0; column < sweep.side; column += cell_lanes) {
      if (height == 0) normalise_reference<Cells>(slice, column);
      for (int photo = 1; photo < sweep.photo_count; ++photo)
        correlate_columns<Cells>(slice, photo, column);
      cost_columns<Cells>(slice, height, column, costs);
    }
  }
}

// Lanes are rows here, so a strip of them is turned on its side, and its sums are turned back.
HWY_NOINLINE HWY_FLATTEN void aggregate_along_rows(HeightSweep sweep, const float* costs,
                                                   float* sums, float* path) {
  const std::ptrdiff_t side = sweep.side, count = sweep.height_count;
  const std::ptrdiff_t row_step = count * side, column_step = count * cell_lanes;
  float *strip = path + sweep.path_floats(), *strip_sums = strip + side * column_step;
  for (std::ptrdiff_t row = 0; row < side; row += cell_lanes) {
    for (std::ptrdiff_t height = 0; height < count; ++height) {
      for (std::ptrdiff_t column = 0; column < side; column += cell_lanes) {
        transpose_cells(costs + row * row_step + height * side + column, row_step,
                        strip + column * column_step + height * cell_lanes, column_step);
      }
    }
    for (std::ptrdiff_t column = 0; column < side; ++column) {
      const std::ptrdiff_t at = column * column_step;
      extend_path<Cells, false>(sweep, strip + at, strip_sums + at, path, cell_lanes, column == 0);
    }
    for (std::ptrdiff_t column = side - 1; column >= 0; --column) {
      const std::ptrdiff_t at = column * column_step;
      extend_path<Cells, true>(sweep, strip + at, strip_sums + at, path, cell_lanes,
                               column == side - 1);
    }
    for (std::ptrdiff_t height = 0; height < count; ++height) {
      for (std::ptrdiff_t column = 0; column < side; column += cell_lanes) {
        transpose_cells(strip_sums + column * column_step + height * cell_lanes, column_step,
                        sums + row * row_step + height * side + column, row_step);
      }
    }
  }
}

HWY_NOINLINE HWY_FLATTEN void aggregate_and_choose(HeightSweep sweep, const float* costs,
                                                   float* sums, float* paths) {
  const int side = sweep.side;
  for (const bool rises : {false, true}) {
    for (int step = 0; step < side; ++step) {
      const int row = rises ? side - 1 - step : step;
      for (int column = 0; column < side; column += cell_lanes) {
        const int at = row * sweep.height_count * side + column;
        extend_path<Cells, true>(sweep, costs + at, sums + at, paths + column, side, step == 0);
        if (rises) choose_heights(sweep, costs, sums, row, column, Cells::counting_from(0));
      }
    }
  }
}

void sweep_in_lanes(const HeightSweep& sweep) {
  float *costs = sweep.room + sweep.reference_floats() + sweep.slice_floats(),
        *sums = costs + sweep.volume_floats();
  float* paths = sums + sweep.volume_floats();
  find_costs(sweep, costs);
  aggregate_along_rows(sweep, costs, sums, paths);
  aggregate_and_choose(sweep, costs, sums, paths);
}

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recto {

HWY_EXPORT(sweep_in_lanes);

void sweep_heights(const HeightSweep& sweep) { HWY_DYNAMIC_DISPATCH(sweep_in_lanes)(sweep); }

}  // namespace recto
#endif
