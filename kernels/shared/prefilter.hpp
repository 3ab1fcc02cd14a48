// The arithmetic of the two passes that smooth a block's window: down the rows, and along them.
// It is all in integers, so every backend gets the same window.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/shared/taps.hpp"
#include "kernels/shared/warp_plan.hpp"

namespace recto {

// A pass starts with its `start`, and adds a term for each TapPair. Between the passes, values are
// signed 16-bit numbers about the middle grey.
template <typename Format>
struct Prefilter {
  using Sample = typename Format::Sample;
  // Opaque bytes are summed with 6 bits of fraction. All else is taken to 16 bits, times its alpha.
  static constexpr bool is_short = sizeof(Sample) == 1 && !Format::has_alpha;
  using Sum = std::conditional_t<is_short, std::int16_t, std::uint32_t>;

  static constexpr Sum down_start = Sum(is_short ? -128 * 64 : (1 << 14) - (1 << 30));
  static constexpr Sum across_start = Sum(is_short ? 128 * 64 + 32 : 1 << 14);

  // The whole first pass for one sample, anywhere.
  HOST_DEVICE static std::int16_t smoothed_down(const WarpSource& source, const TapPair* pairs,
                                                int count, int x, int y, int channel) {
    const auto stored = [&](int column, int row) {
      return reinterpret_cast<const Sample*>(nearest_stored(source, column, row));
    };
    Sum sum = down_start;
    for (int i = 0; i < count; ++i) {
      const TapPair pair = pairs[i];
      sum += down_term(stored(x + pair.x, y + pair.y), stored(x - pair.x, y - pair.y), channel,
                       pair.weight);
    }
    return between(sum);
  }

  // The whole second pass for one pixel, in a row whose pixels are `step` samples apart.
  HOST_DEVICE static void smooth_across(const std::int16_t* centre, const TapPair* pairs, int count,
                                        int step, Sample* pixel) {
    Sum sums[Format::channels];
    for (Sum& sum : sums) sum = across_start;
    for (int i = 0; i < count; ++i) {
      const int away = pairs[i].x * step;
      RECTO_UNROLL
      for (int c = 0; c < Format::channels; ++c)
        sums[c] += weighed(Sum(centre[c + away] + centre[c - away]), pairs[i].weight);
    }
    store(sums, pixel);
  }

  HOST_DEVICE static void store(const Sum (&sums)[Format::channels], Sample* pixel) {
    if constexpr (is_short) {
      RECTO_UNROLL
      for (int c = 0; c < Format::channels; ++c)
        pixel[c] = Sample(clamped<Sum>(sums[c] >> 6, 0, 255));
    } else if constexpr (Format::has_alpha) {
      const auto alpha = float(signed_level(sums[Format::colours]) + 32768);
      RECTO_UNROLL
      for (int c = 0; c < Format::channels; ++c) {
        const float full = c < Format::colours ? greater(alpha, 1.0F) : 65535.0F;
        const float share = lesser(float(signed_level(sums[c]) + 32768) / full, 1.0F);
        pixel[c] = Sample((int(share * (2 * Format::max_value)) + 1) >> 1);
      }
    } else {
      RECTO_UNROLL
      for (int c = 0; c < Format::channels; ++c) pixel[c] = Sample(signed_level(sums[c]) + 32768);
    }
  }

 private:
  HOST_DEVICE static Sum down_term(const Sample* one, const Sample* other, int channel,
                                   std::int16_t weight) {
    const Sum both = level(one, channel) + level(other, channel);
    return weighed(is_short ? Sum(both << 6) : both, weight);
  }

  HOST_DEVICE static std::int16_t between(Sum sum) {
    if constexpr (is_short) {
      return sum;
    } else {
      return std::int16_t(signed_level(sum));
    }
  }

  HOST_DEVICE static Sum level(const Sample* pixel, int channel) {
    if constexpr (!Format::has_alpha) {
      return pixel[channel];
    } else {
      const Sum covered =
          (channel < Format::colours ? Sum(pixel[channel]) : Sum(Format::max_value)) *
          pixel[Format::colours];
      // Times 65535 over the square of the greatest sample.
      return sizeof(Sample) == 1 ? (covered * 33026 + 16384) >> 15
                                 : (covered + (covered >> 16) + 32768) >> 16;
    }
  }

  HOST_DEVICE static Sum weighed(Sum value, std::int16_t weight) {
    if constexpr (is_short) {
      return Sum((((int(value) * weight) >> 14) + 1) >> 1);
    } else {
      return value * Sum(weight);
    }
  }

  HOST_DEVICE static int signed_level(Sum sum) { return clamped(int(sum) >> 15, -32768, 32767); }
};

}  // namespace recto
