// The plain cubic filter for 8-bit grey and RGB, as a GPU is fastest at it: a row of taps is read
// as whole words, and one instruction weighs two of its bytes.
#pragma once

#include <cstring>

#include "kernels/cuda/launch.cuh"
#include "kernels/shared/filters.hpp"

namespace recto {

// Two signed 16-bit weights, for the low or the high two of four bytes.
ON_CARD int add_weighed_pair(int sum, unsigned weights, unsigned bytes, int half) {
#ifdef __CUDACC__
  if (half == 0) {
    asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  } else {
    asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
  }
  return sum;
#else
  return sum + std::int16_t(weights) * int(bytes >> 16 * half & 255) +
         std::int16_t(weights >> 16) * int(bytes >> (16 * half + 8) & 255);
#endif
}

// A float of 1.5 * 2^23 + n holds the whole number n in its low bits. That spares the conversions,
// which a GPU makes at an eighth of the rate.
inline constexpr float whole_number_bias = 12582912.0F;
inline constexpr float packed_weight_one = 8192.0F;

template <typename To, typename From>
ON_CARD To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// The nearest, for a value under 2^22.
ON_CARD int whole_number(float value) {
  return same_bits<int>(value + whole_number_bias) - same_bits<int>(float{whole_number_bias});
}

ON_CARD unsigned packed_weights(float first, float second) {
  return __byte_perm(same_bits<unsigned>(first * packed_weight_one + whole_number_bias),
                     same_bits<unsigned>(second * packed_weight_one + whole_number_bias), 0x5410);
}

// Four pixels of one row.
template <int Channels>
struct PackedRow {
  unsigned words[Channels] = {};

  // Reads up to 3 bytes before the first pixel and 4 after the last.
  ON_CARD PackedRow(const unsigned* first, unsigned offset) {
    unsigned low = __ldg(first);
    RECTO_UNROLL
    for (int i = 0; i < Channels; ++i) {
      const unsigned high = __ldg(first + i + 1);
      words[i] = __funnelshift_r(low, high, 8 * offset);
      low = high;
    }
  }

  // At the edge of what is in memory.
  ON_CARD PackedRow(const WarpSource& source, int left, int y) {
    RECTO_UNROLL
    for (int i = 0; i < Channels * 4; ++i) {
      const unsigned byte = nearest_stored(source, left + i / Channels, y)[i % Channels];
      words[i / 4] |= byte << i % 4 * 8;
    }
  }

  // The sums of each channel, with the bias.
  ON_CARD void weigh(const unsigned (&weights)[2], int (&sums)[Channels]) const {
    RECTO_UNROLL
    for (int c = 0; c < Channels; ++c) sums[c] = same_bits<int>(float{whole_number_bias});
    RECTO_UNROLL
    for (int pair = 0; pair < 2; ++pair) {
      if constexpr (Channels == 1) {
        sums[0] = add_weighed_pair(sums[0], weights[pair], words[0], pair);
      } else {
        // The second pair of pixels starts two bytes into its word.
        const unsigned low = words[pair], high = words[pair + 1], later = 0x2222 * pair;
        const unsigned reds_and_greens = __byte_perm(low, high, 0x4130 + later);
        const unsigned blues = __byte_perm(low, high, 0x0052 + later);
        sums[0] = add_weighed_pair(sums[0], weights[pair], reds_and_greens, 0);
        sums[1] = add_weighed_pair(sums[1], weights[pair], reds_and_greens, 1);
        sums[2] = add_weighed_pair(sums[2], weights[pair], blues, 0);
      }
    }
  }
};

template <typename Format, typename RowAt>
ON_CARD Colour<float, Format> blend_packed_rows(RowAt row_at, const float (&across)[4],
                                                const float (&down)[4]) {
  const unsigned weights[2] = {packed_weights(across[0], across[1]),
                               packed_weights(across[2], across[3])};
  auto colour = Colour<float, Format>::zero();
  RECTO_UNROLL
  for (int row = 0; row < 4; ++row) {
    int sums[Format::channels];
    row_at(row).weigh(weights, sums);
    RECTO_UNROLL
    for (int c = 0; c < Format::channels; ++c) {
      colour.channel[c] += down[row] * same_bits<float>(sums[c]);
    }
  }
  // The weights sum to one, so the bias comes through whole.
  RECTO_UNROLL
  for (float& level : colour.channel) {
    level = level * (1 / packed_weight_one) - whole_number_bias / packed_weight_one;
  }
  return colour;
}

// Its rows must also begin at whole words, as those of the card's images do.
inline bool is_packable(ImageView pixels) {
  return pixels.format.pixel_bytes() == pixels.format.colours() &&
         pixels.stride * pixels.height < UINT32_MAX;
}

// Whether `rows` rows of four pixels from here can be read as words.
ON_CARD bool is_inside(const WarpSource& source, int left, int top, int rows) {
  const int x = left - source.x, y = top - source.y;
  return x >= 0 && x <= source.pixels.width - 8 && y >= 0 && y <= source.pixels.height - rows;
}

template <int Channels>
ON_CARD PackedRow<Channels> row_inside(const WarpSource& source, int left, int y) {
  const unsigned offset = (left - source.x) * Channels, stride = unsigned(source.pixels.stride) / 4;
  const auto* const words = reinterpret_cast<const unsigned*>(source.pixels.data);
  return {words + ((y - source.y) * stride + offset / 4), offset};
}

// sample_cubic(), to a twentieth of a level.
template <typename Format>
ON_CARD Colour<float, Format> sample_packed(const WarpSource& source, float x, float y,
                                            bool is_surely_inside) {
  const float column = floor(x), row = floor(y);
  float across[4], down[4];
  catmull_rom_weights(x - column, across);
  catmull_rom_weights(y - row, down);
  const int left = whole_number(column) - 1, top = whole_number(row) - 1;
  constexpr int channels = Format::channels;
  if (is_surely_inside || is_inside(source, left, top, 4)) {
    const auto row_at = [&](int i) { return row_inside<channels>(source, left, top + i); };
    return blend_packed_rows<Format>(row_at, across, down);
  }
  const auto row_at = [&](int i) { return PackedRow<channels>(source, left, top + i); };
  return blend_packed_rows<Format>(row_at, across, down);
}

}  // namespace recto
