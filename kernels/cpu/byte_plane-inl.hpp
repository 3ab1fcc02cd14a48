// The plain cubic on one plane of bytes, in 16-bit fixed point: a JPEG's Y, Cb or Cr, or a grey
// photo.
//
// Every eighth pixel is mapped, and the group between two such knots lies on their chord. Its taps
// are then within 16 bytes of each photo row, so one load and four shuffles serve eight pixels.

#if defined(RECTO_BYTE_PLANE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RECTO_BYTE_PLANE_INL
#undef RECTO_BYTE_PLANE_INL
#else
#define RECTO_BYTE_PLANE_INL
#endif

#include <cstring>

#include "kernels/cpu/lane_taps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

inline bool warp_byte_run(const WarpSource&, const KernelMapping&, const Anchor&, ColumnSpan,
                          std::uint8_t*) {
  return false;
}

#else

using ShortTag = hn::ScalableTag<std::int16_t>;
using ByteTag = hn::ScalableTag<std::uint8_t>;
using Shorts = hn::Vec<ShortTag>;

inline constexpr int group_pixels = 8;
inline constexpr int run_groups = anchor_columns / group_pixels;
inline constexpr int vector_groups = lanes / 4;
inline constexpr int position_bits = 11;  // Of a position's fraction.
inline constexpr int one_px = 1 << position_bits;
// A group steps over at most 9 pixels, so its own pixels lie in at most 9 rows.
inline constexpr int longest_step_px = 9, most_extra_rows = 8;
inline constexpr int near_an_edge = 64;

// Positions along one axis. `chords` has the first pixel's offset from `least` in its low half,
// and the step to the next knot in its high half.
struct GroupAxis {
  HWY_ALIGN std::int32_t knots[run_groups + 8], chords[run_groups + 8], least[run_groups];
};

struct Groups {
  GroupAxis x, y;
  HWY_ALIGN std::uint32_t offsets[run_groups];    // Of the first tap.
  HWY_ALIGN std::int32_t extra_rows[run_groups];  // Beyond four; or `near_an_edge`.
};

inline Words words_of(std::int32_t value) { return hn::Set(WordTag(), value); }

// A chord must stay within 0.001 px of the curve. The bend is taken over four chords each way,
// where it is 128 times that error, and well above the rounding of floats.
inline bool follows_its_chords(const GroupAxis& axis) {
  const WordTag tag;
  Words excess = hn::Zero(tag);
  const auto step = [&](int from, int to) {
    return hn::Sub(hn::LoadU(tag, axis.knots + to), hn::LoadU(tag, axis.knots + from));
  };
  for (int i = 0; i < run_groups; i += lanes) {
    excess = hn::Max(excess, hn::Sub(hn::Abs(step(i, i + 1)), words_of(longest_step_px * one_px)));
    if (i + 8 >= run_groups) continue;
    const Words bend = hn::Abs(hn::Sub(step(i + 4, i + 8), step(i, i + 4)));
    excess = hn::Max(excess, hn::Sub(bend, words_of(one_px / 8)));
  }
  return hn::AllTrue(tag, hn::Eq(excess, hn::Zero(tag)));
}

// Returns how many pixels each group's positions pass over.
inline Words draw_chords(GroupAxis& axis, int i) {
  const WordTag tag;
  const Words first = hn::Load(tag, axis.knots + i);
  const Words step = hn::Sub(hn::LoadU(tag, axis.knots + i + 1), first);
  // Rounded exactly as positions_of() rounds the eighth pixel.
  const Words last = hn::Add(
      first, hn::ShiftRight<3>(hn::Add(hn::Sub(hn::ShiftLeft<3>(step), step), words_of(4))));
  const Words least = hn::ShiftRight<position_bits>(hn::Min(first, last));
  hn::Store(least, tag, axis.least + i);
  hn::Store(hn::Or(hn::Sub(first, hn::ShiftLeft<position_bits>(least)), hn::ShiftLeft<16>(step)),
            tag, axis.chords + i);
  return hn::Sub(hn::ShiftRight<position_bits>(hn::Max(first, last)), least);
}

// The verdict depends on the mapping and the photo's size alone, so not on the tile or the window.
inline bool plan_groups(const WarpSource& source, const KernelMapping& mapping,
                        const Anchor& anchor, Groups& groups) {
  const WordTag tag;
  for (int i = 0; i <= run_groups; i += lanes) {
    const Floats knot = lesser(Floats::counting_from(float(i)), Floats(float(run_groups)));
    MappedPoint<Floats> point = map_to_photo(mapping, anchor, knot * float(group_pixels));
    if (!all(is_in_photo(point, source.photo_width, source.photo_height))) return false;
    hn::Store(hn::NearestInt((point.x * float(one_px)).raw), tag, groups.x.knots + i);
    hn::Store(hn::NearestInt((point.y * float(one_px)).raw), tag, groups.y.knots + i);
  }
  if (!follows_its_chords(groups.x) || !follows_its_chords(groups.y)) return false;

  const ImageView& pixels = source.pixels;
  const auto rows = int(std::min<std::ptrdiff_t>(pixels.height, UINT32_MAX / pixels.stride));
  for (int i = 0; i < run_groups; i += lanes) {
    draw_chords(groups.x, i);
    const Words extra_rows = draw_chords(groups.y, i);
    const Words left = hn::Sub(hn::Load(tag, groups.x.least + i), words_of(source.x + 1));
    const Words top = hn::Sub(hn::Load(tag, groups.y.least + i), words_of(source.y + 1));
    const Words room = hn::Min(hn::Min(left, hn::Sub(words_of(pixels.width - 16), left)),
                               hn::Min(top, hn::Sub(words_of(rows - 4 - most_extra_rows), top)));
    hn::Store(hn::IfThenElse(hn::Lt(room, hn::Zero(tag)), words_of(near_an_edge), extra_rows), tag,
              groups.extra_rows + i);
    const Words offset = hn::Add(hn::Mul(top, words_of(std::int32_t(pixels.stride))), left);
    hn::Store(hn::BitCast(OffsetTag(), offset), OffsetTag(), groups.offsets + i);
  }
  return true;
}

inline Shorts shorts_of(int value) { return hn::Set(ShortTag(), std::int16_t(value)); }

// Each half of a 32-byte vector is one group.
inline Shorts positions_of(const GroupAxis& axis, int group) {
  const ShortTag tag;
  HWY_ALIGN static constexpr std::int16_t first_bytes[16] = {
      0x100, 0x100, 0x100, 0x100, 0x100, 0x100, 0x100, 0x100,
      0x504, 0x504, 0x504, 0x504, 0x504, 0x504, 0x504, 0x504};
  HWY_ALIGN static constexpr std::int16_t eighths[8] = {0,     4096,  8192,  12288,
                                                        16384, 20480, 24576, 28672};
  std::uint64_t pair = 0;
  std::memcpy(&pair, axis.chords + group, 4 * vector_groups);
  const Shorts chords = hn::BitCast(tag, hn::Set(hn::ScalableTag<std::uint64_t>(), pair));
  const Shorts picks = hn::Load(tag, first_bytes);
  const Shorts step = hn::TableLookupBytes(chords, hn::Add(picks, shorts_of(0x202)));
  return hn::Add(hn::TableLookupBytes(chords, picks),
                 hn::MulFixedPoint15(step, hn::LoadDup128(tag, eighths)));
}

// catmull_rom_weights() with 14 bits of fraction. They sum to exactly one.
struct FixedWeights {
  Shorts of[4];

  explicit FixedWeights(Shorts position) {
    const Shorts t = hn::ShiftLeft<14 - position_bits>(hn::And(position, shorts_of(one_px - 1)));
    const Shorts twice_bow = hn::Sub(hn::MulFixedPoint15(hn::Add(t, t), t), t);
    of[3] = hn::MulFixedPoint15(twice_bow, t);
    of[0] = hn::Sub(hn::ShiftRight<1>(twice_bow), of[3]);
    const Shorts right_pair = hn::Sub(hn::Add(t, of[0]), of[3]);
    of[2] = hn::Sub(right_pair, of[3]);
    of[1] = hn::Sub(hn::Sub(shorts_of(1 << 14), right_pair), of[0]);
  }
};

// `ExtraRows` repeats `extra_rows` where that is known, and is negative elsewhere. A surplus row
// adds exactly nothing, so every form gives the same bytes.
template <int ExtraRows>
inline void filter_groups(const Groups& groups, int group, int extra_rows,
                          const std::uint8_t* const (&starts)[2], std::ptrdiff_t stride,
                          std::uint8_t* result) {
  const ShortTag tag;
  const Shorts x = positions_of(groups.x, group), y = positions_of(groups.y, group);
  FixedWeights across(x), down(y);
  // Each picks a tap as the high byte of a short, and zero as the low one.
  Shorts picks[4];
  picks[0] = hn::Or(hn::ShiftLeft<8>(hn::ShiftRight<position_bits>(x)), shorts_of(0x80));
  RECTO_UNROLL
  for (int i = 1; i < 4; ++i) picks[i] = hn::Add(picks[i - 1], shorts_of(0x100));

  const auto filtered_row = [&](int row) {
    const hn::Full128<std::uint8_t> block;
#if HWY_MAX_BYTES == 32
    const auto bytes = hn::Combine(ByteTag(), hn::LoadU(block, starts[1] + row * stride),
                                   hn::LoadU(block, starts[0] + row * stride));
#else
    const auto bytes = hn::LoadU(block, starts[0] + row * stride);
#endif
    const Shorts centred = hn::Xor(hn::BitCast(tag, bytes), shorts_of(0x8080));
    const auto term = [&](int i) {
      return hn::MulFixedPoint15(hn::TableLookupBytesOr0(centred, picks[i]), across.of[i]);
    };
    return hn::Add(hn::Add(term(0), term(1)), hn::Add(term(2), term(3)));
  };

  // Values are now 64 times their distance from 128. This restores that, and rounds.
  Shorts sum = shorts_of(128 * 64 + 32);
  const Shorts first_row = hn::ShiftRight<position_bits>(y);
  if constexpr (ExtraRows == 0) {
    RECTO_UNROLL
    for (int row = 0; row < 4; ++row) {
      sum = hn::Add(sum, hn::MulFixedPoint15(filtered_row(row), down.of[row]));
    }
  } else if constexpr (ExtraRows == 1) {
    const auto is_upper = hn::Eq(first_row, hn::Zero(tag));
    Shorts upper = filtered_row(0);
    RECTO_UNROLL
    for (int row = 0; row < 4; ++row) {
      const Shorts lower = filtered_row(row + 1);
      sum = hn::Add(sum, hn::MulFixedPoint15(hn::IfThenElse(is_upper, upper, lower), down.of[row]));
      upper = lower;
    }
  } else {
    // waiting[i] is the weight of the row that comes i rows later, once a pixel's first has come.
    Shorts waiting[3] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    Shorts rows_to_go = first_row;
    for (int row = 0; row < 4 + extra_rows; ++row) {
      const auto starts_here = hn::Eq(rows_to_go, hn::Zero(tag));
      const auto begun = [&](int i) { return hn::IfThenElseZero(starts_here, down.of[i]); };
      sum = hn::Add(sum, hn::MulFixedPoint15(filtered_row(row), hn::Or(waiting[0], begun(0))));
      waiting[0] = hn::Or(waiting[1], begun(1));
      waiting[1] = hn::Or(waiting[2], begun(2));
      waiting[2] = begun(3);
      rows_to_go = hn::Sub(rows_to_go, shorts_of(1));
    }
  }
  const hn::Rebind<std::uint8_t, ShortTag> narrow;
  hn::StoreU(hn::DemoteTo(narrow, hn::ShiftRight<6>(sum)), narrow, result);
}

HWY_NOINLINE HWY_FLATTEN inline void filter_near_edge(const WarpSource& source,
                                                      const Groups& groups, int group,
                                                      std::uint8_t* result) {
  std::uint8_t copies[2][4 + most_extra_rows][16];
  for (int half = 0; half < vector_groups; ++half) {
    const int left = groups.x.least[group + half] - 1, top = groups.y.least[group + half] - 1;
    const bool is_whole = left >= source.x && left + 16 <= source.x + source.pixels.width;
    for (int row = 0; row < 4 + most_extra_rows; ++row) {
      if (is_whole) std::memcpy(copies[half][row], nearest_stored(source, left, top + row), 16);
      for (int i = 0; i < 16 && !is_whole; ++i) {
        copies[half][row][i] = *nearest_stored(source, left + i, top + row);
      }
    }
  }
  filter_groups<-1>(groups, group, most_extra_rows, {copies[0][0], copies[1][0]}, 16, result);
}

// Renders the pixels at `offsets` after the anchor, which must not need the widened filter.
// Returns false, and does nothing, where the run leaves the photo or bends too much.
HWY_NOINLINE HWY_FLATTEN inline bool warp_byte_run(const WarpSource& source,
                                                   const KernelMapping& mapping,
                                                   const Anchor& anchor, ColumnSpan offsets,
                                                   std::uint8_t* pixels) {
  Groups groups;
  if (!plan_groups(source, mapping, anchor, groups)) return false;

  std::uint8_t partial[anchor_columns];
  const int count = offsets.last - offsets.first;
  std::uint8_t* const run = count == anchor_columns ? pixels : partial;
  const std::uint8_t* const data = source.pixels.data;
  const std::ptrdiff_t stride = source.pixels.stride;
  constexpr int other = vector_groups - 1;
  for (int group = offsets.first / group_pixels & ~other; group * group_pixels < offsets.last;
       group += vector_groups) {
    std::uint8_t* const result = run + group * group_pixels;
    const int extra_rows = std::max(groups.extra_rows[group], groups.extra_rows[group + other]);
    if (HWY_UNLIKELY(extra_rows == near_an_edge)) {
      filter_near_edge(source, groups, group, result);
      continue;
    }
    const std::uint8_t* const starts[2] = {data + groups.offsets[group],
                                           data + groups.offsets[group + other]};
    // The hardware cannot foresee a walk down the rows.
    __builtin_prefetch(starts[0] + 8 * stride);
    if (extra_rows == 0) {
      filter_groups<0>(groups, group, 0, starts, stride, result);
    } else if (extra_rows == 1) {
      filter_groups<1>(groups, group, 1, starts, stride, result);
    } else {
      filter_groups<-1>(groups, group, extra_rows, starts, stride, result);
    }
  }
  if (run == partial) std::memcpy(pixels, partial + offsets.first, count);
  return true;
}

#endif

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
