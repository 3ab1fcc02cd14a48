// The taps of kernels/shared/taps.hpp for a vector of positions.
//
// Gather instructions fetch 4 bytes a lane and are slow on most processors. A filter wants runs of
// neighbouring pixels, so each lane loads 16 bytes at once and the loads are transposed.

#if defined(RECTO_LANE_TAPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RECTO_LANE_TAPS_INL
#undef RECTO_LANE_TAPS_INL
#else
#define RECTO_LANE_TAPS_INL
#endif

#include <cstring>

#include "kernels/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {

using Floats = Lanes<float>;
inline constexpr int lanes = Floats::count;

#if HWY_TARGET == HWY_SCALAR

template <typename SourceLayout>
struct LaneTaps {
  using Format = SourceLayout;

  template <int Width>
  struct Patch {
    typename ScalarTaps<Format>::template Patch<Width> only_lane;

    void read_row(int row, Floats (&pixels)[Width][Format::channels]) const {
      float values[Width][Format::channels];
      only_lane.read_row(row, values);
      for (int i = 0; i < Width; ++i) std::copy_n(values[i], Format::channels, pixels[i]);
    }
  };

  const WarpSource& source;

  template <int Width, int Height>
  Patch<Width> patch(Floats left, Floats top) const {
    return {{source, int(largest_lane(left)), int(largest_lane(top))}};
  }
};

#else

using WordTag = LaneTag<std::int32_t>;
using OffsetTag = LaneTag<std::uint32_t>;
using Words = hn::Vec<WordTag>;
using LanePointers = const std::uint8_t* [lanes];

// The 16 bytes of `lane` in the low half of the vector, and those of lane + 4 in the high half.
inline Words load_sixteen(const LanePointers& starts, int lane, std::ptrdiff_t offset) {
  const hn::Full128<std::uint8_t> block;
#if RECTO_HAS_32_BYTE_LANES
  const auto bytes =
      hn::Combine(LaneTag<std::uint8_t>(), hn::LoadU(block, starts[lane + 4] + offset),
                  hn::LoadU(block, starts[lane] + offset));
#else
  const auto bytes = hn::LoadU(block, starts[lane] + offset);
#endif
  return hn::BitCast(WordTag(), bytes);
}

// words[k] holds, for every lane, bytes 4k to 4k + 3 from its start.
inline void load_words(const LanePointers& starts, std::ptrdiff_t offset, Words* words) {
  const WordTag tag;
  const Words a = load_sixteen(starts, 0, offset), b = load_sixteen(starts, 1, offset);
  const Words c = load_sixteen(starts, 2, offset), d = load_sixteen(starts, 3, offset);
  const Words low_ac = hn::InterleaveLower(tag, a, c), low_bd = hn::InterleaveLower(tag, b, d);
  const Words high_ac = hn::InterleaveUpper(tag, a, c), high_bd = hn::InterleaveUpper(tag, b, d);
  words[0] = hn::InterleaveLower(tag, low_ac, low_bd);
  words[1] = hn::InterleaveUpper(tag, low_ac, low_bd);
  words[2] = hn::InterleaveLower(tag, high_ac, high_bd);
  words[3] = hn::InterleaveUpper(tag, high_ac, high_bd);
}

template <typename Sample>
inline Floats sample_of(Words words, int first_byte) {
  // A byte index with its top bit set picks zero.
  const std::uint32_t picks =
      sizeof(Sample) == 1 ? 0x80808000 + first_byte : 0x80800100 + first_byte * 0x0101;
  constexpr std::uint32_t next = sizeof(Sample) == 1 ? 0x04 : 0x0404;
  HWY_ALIGN const std::uint32_t indices[8] = {
      picks, picks + next, picks + 2 * next, picks + 3 * next,
      picks, picks + next, picks + 2 * next, picks + 3 * next};
  const auto picked = hn::TableLookupBytesOr0(words, hn::Load(OffsetTag(), indices));
  return hn::ConvertTo(Floats::Tag(), hn::BitCast(WordTag(), picked));
}

template <typename SourceLayout>
class LaneTaps {
 public:
  using Format = SourceLayout;

  template <int Width>
  struct Patch {
    LanePointers starts;
    std::ptrdiff_t stride;

    void read_row(int row, Floats (&pixels)[Width][Format::channels]) const {
      Words words[8];
      load_words(starts, row * stride, words);
      if (Width * Format::pixel_bytes > 16) load_words(starts, row * stride + 16, words + 4);
      RECTO_UNROLL
      for (int i = 0; i < Width * Format::channels; ++i) {
        const int byte = i * int(sizeof(typename Format::Sample));
        pixels[i / Format::channels][i % Format::channels] =
            sample_of<typename Format::Sample>(words[byte / 4], byte % 4);
      }
    }
  };

  LaneTaps(const WarpSource& source)
      : source_(source),
        stride_(hn::Set(WordTag(), std::int32_t(source.pixels.stride))),
        left_(float(source.x)),
        top_(float(source.y)),
        // A load reads up to 15 bytes past the patch, and must not leave the row.
        // NOLINTNEXTLINE(bugprone-integer-division): whole pixels.
        right_(float(source.x + source.pixels.width - 15 / Format::pixel_bytes - 1)),
        // Offsets have 32 bits. Rows past that are still right, but slow.
        bottom_(float(source.y + std::min<std::ptrdiff_t>(source.pixels.height,
                                                          UINT32_MAX / source.pixels.stride))) {}

  // Taps whose addresses were found in an earlier loop, which shortens the chain of each sample.
  struct Found {
    using Format = SourceLayout;

    const std::uint8_t* data;
    std::ptrdiff_t stride;
    const std::uint32_t* offsets;

    template <int Width, int Height>
    Patch<Width> patch(Floats = {}, Floats = {}) const {
      Patch<Width> result;
      RECTO_UNROLL
      for (int lane = 0; lane < lanes; ++lane) result.starts[lane] = data + offsets[lane];
      result.stride = stride;
      return result;
    }
  };

  // Negative where a patch is too near an edge for store_offsets().
  template <int Width, int Height>
  Floats room_around(Floats left, Floats top) const {
    return lesser(lesser(left - left_, (right_ - float(Width)) - left),
                  lesser(top - top_, (bottom_ - float(Height)) - top));
  }

  void store_offsets(Floats left, Floats top, std::uint32_t* offsets) const {
    const Words offset =
        hn::Add(hn::Mul(whole(top - top_), stride_),
                hn::Mul(whole(left - left_), hn::Set(WordTag(), Format::pixel_bytes)));
    hn::StoreU(hn::BitCast(OffsetTag(), offset), OffsetTag(), offsets);
  }

  template <int Width, int Height>
  Patch<Width> patch(Floats left, Floats top) {
    std::uint32_t offsets[lanes];
    if (HWY_UNLIKELY(any(room_around<Width, Height>(left, top) < Floats(0.0F))))
      return copy_of<Width, Height>(left, top, offsets).template patch<Width, Height>();
    store_offsets(left, top, offsets);
    // Reading the offsets back from memory is cheaper than extracting them from the vector.
    asm("" : "+m"(offsets));
    return Found{source_.pixels.data, source_.pixels.stride, offsets}
        .template patch<Width, Height>();
  }

  // For any positions. It holds until the next call.
  template <int Width, int Height>
  Found copy_of(Floats left, Floats top, std::uint32_t* offsets) {
    left.store(edge_x_);
    top.store(edge_y_);
    copy_with_edges_repeated(Width, Height);
    for (int lane = 0; lane < lanes; ++lane) offsets[lane] = lane * sizeof copies_[0];
    return {copies_[0][0], sizeof copies_[0][0], offsets};
  }

 private:
  // Positions are far inside the range of an int, so the usual conversion's saturation is waste.
  static Words whole(Floats value) {
#if RECTO_HAS_32_BYTE_LANES
    return Words{_mm256_cvttps_epi32(value.raw.raw)};
#else
    return hn::ConvertTo(WordTag(), value.raw);
#endif
  }

  HWY_NOINLINE void copy_with_edges_repeated(int width, int height) {
    for (int lane = 0; lane < lanes; ++lane) {
      for (int row = 0; row < height; ++row) {
        for (int i = 0; i < width; ++i) {
          std::memcpy(copies_[lane][row] + i * Format::pixel_bytes,
                      nearest_stored(source_, int(edge_x_[lane]) + i, int(edge_y_[lane]) + row),
                      Format::pixel_bytes);
        }
      }
    }
  }

  WarpSource source_;
  Words stride_;
  Floats left_, top_, right_, bottom_;
  float edge_x_[lanes], edge_y_[lanes];
  std::uint8_t copies_[lanes][4][32];
};

#endif

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
