// The plain cubic on planes of bytes, in 16-bit fixed point.
//
// Every eighth pixel is mapped, and the group between two such knots lies on their chord. Its taps
// are then within 16 bytes of each photo row, so one load and four shuffles serve eight pixels.

#if defined(RECTO_BYTE_PLANE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RECTO_BYTE_PLANE_INL
#undef RECTO_BYTE_PLANE_INL
#else
#define RECTO_BYTE_PLANE_INL
#endif

#include <array>
#include <bit>

#include "kernels/cpu/lane_taps-inl.hpp"
#include "kernels/cpu/planar_window-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR

using ShortTag = hn::CappedTag<std::int16_t, 32>;
using ByteTag = LaneTag<std::uint8_t>;
using Shorts = hn::Vec<ShortTag>;

inline constexpr int group_pixels = 8;
inline constexpr int run_groups = anchor_columns / group_pixels;
inline constexpr int vector_groups = hn::MaxLanes(ShortTag()) / group_pixels;
inline constexpr int position_bits = 11;  // Of a position's fraction.
inline constexpr int one_px = 1 << position_bits;
// A group's pixels may pass over so many columns, or rows, and still have their taps in 16.
inline constexpr int longest_span_px = 12;
// A position on a chord stays this near to the curve.
inline constexpr float chord_tolerance_px = 0.002F;

// Positions along one axis. `chords` has the first pixel's offset from `least` in its low half,
// and the step to the next knot in its high half.
struct GroupAxis {
  HWY_ALIGN std::int32_t knots[run_groups + 8], chords[run_groups + 8], least[run_groups];
};

struct Groups {
  GroupAxis x, y;
  HWY_ALIGN std::uint32_t offsets[run_groups];    // Of the first tap.
  HWY_ALIGN std::int32_t extra_rows[run_groups];  // Beyond four.
};

inline Words words_of(std::int32_t value) { return hn::Set(WordTag(), value); }

// Half of how far a curve with this second derivative sags between two knots.
inline float half_sag(float bend) { return bend * (group_pixels * group_pixels / 16.0F); }

inline bool suits_groups(const WarpBlock& block) {
  const auto suits = [&](int axis) {
    // A window that has been smoothed changes more slowly, by about the step.
    const float step = std::abs(block.step[axis]);
    return step * (group_pixels - 1) < longest_span_px &&
           std::abs(half_sag(block.bend[axis])) <= chord_tolerance_px * std::max(step, 1.0F);
  };
  return block.method != BlockMethod::widened && !block.window.empty() && suits(0) && suits(1);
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

template <typename Tag>
inline std::uint64_t bits_of(Tag tag, hn::Mask<Tag> mask) {
  std::uint8_t bits[8] = {};
  hn::StoreMaskBits(tag, mask, bits);
  return bits[0];
}

// For one row of a block. Returns the first stretch of its columns that stays in the photo and does
// not step too far, which depends neither on the tile nor on the window.
inline ColumnSpan plan_groups(const WarpSource& source, const KernelMapping& mapping,
                              const Anchor& anchor, const WarpBlock& block,
                              const PlanarWindow& planes, Groups& groups) {
  const WordTag tag;
  const int count = block.whole.width / group_pixels;
  const auto first_column = float(block.whole.x % anchor_columns);
  GroupAxis& photo_x = planes.is_transposed ? groups.y : groups.x;
  GroupAxis& photo_y = planes.is_transposed ? groups.x : groups.y;
  // Knots are moved off the curve, so that their chords miss it equally on both sides.
  const float x_shift = one_px * half_sag(block.bend[0]),
              y_shift = one_px * half_sag(block.bend[1]);
  const float y_scale = one_px / float(block.row_step);
  std::uint64_t shown_knots = 0, long_groups = 0;
  for (int i = 0; i < std::max(count, lanes) + 1; i += lanes) {
    const Floats knot = lesser(Floats::counting_from(float(i)), Floats(float(count)));
    MappedPoint<Floats> point =
        map_to_photo(mapping, anchor, knot * float(group_pixels) + first_column);
    shown_knots |=
        bits_of(Floats::Tag(), is_in_photo(point, source.photo_width, source.photo_height).raw)
        << i;
    hn::Store(hn::NearestInt((point.x * float(one_px) - x_shift).raw), tag, photo_x.knots + i);
    hn::Store(hn::NearestInt((point.y * y_scale - y_shift).raw), tag, photo_y.knots + i);
  }

  const Rect& window = planes.window;
  for (int i = 0; i < count; i += lanes) {
    const Words extra_rows = draw_chords(groups.y, i);
    const Words span = hn::Max(extra_rows, draw_chords(groups.x, i));
    long_groups |= bits_of(tag, hn::Gt(span, words_of(longest_span_px))) << i;
    // A group that is not used may share a vector with some that are.
    hn::Store(hn::Clamp(extra_rows, hn::Zero(tag), words_of(longest_span_px)), tag,
              groups.extra_rows + i);
    const auto within = [&](const GroupAxis& axis, int first, int size) {
      return hn::Clamp(hn::Sub(hn::Load(tag, axis.least + i), words_of(first + 1)), hn::Zero(tag),
                       words_of(size - 1));
    };
    const Words offset = hn::Add(
        hn::Mul(within(groups.y, window.y, window.height), words_of(std::int32_t(planes.stride))),
        within(groups.x, window.x, window.width));
    hn::Store(hn::BitCast(OffsetTag(), offset), OffsetTag(), groups.offsets + i);
  }
  const std::uint64_t good = shown_knots & shown_knots >> 1 & ~long_groups;
  const int first = std::min(std::countr_zero(good), count);
  const int last = std::min(first + std::countr_one(good >> first), count);
  return {block.whole.x + first * group_pixels, block.whole.x + last * group_pixels};
}

inline Shorts shorts_of(int value) { return hn::Set(ShortTag(), std::int16_t(value)); }

// Each 16 bytes of a vector are one group.
inline Shorts positions_of(const GroupAxis& axis, int group) {
  const ShortTag tag;
  HWY_ALIGN static constexpr auto first_bytes = [] {
    std::array<std::int16_t, 32> picks{};
    for (int i = 0; i < 32; ++i) picks[i] = std::int16_t(0x100 + 0x404 * (i / group_pixels));
    return picks;
  }();
  HWY_ALIGN static constexpr std::int16_t eighths[8] = {0,     4096,  8192,  12288,
                                                        16384, 20480, 24576, 28672};
  const Shorts chords = hn::BitCast(
      tag, hn::LoadDup128(hn::Repartition<std::int32_t, ShortTag>(), axis.chords + group));
  const Shorts picks = hn::Load(tag, first_bytes.data());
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

// What the planes share for the groups of one vector.
struct GroupWeights {
  FixedWeights across, down;
  Shorts picks[4];  // Each picks a tap as the high byte of a short, and zero as the low one.
  Shorts first_row;

  GroupWeights(Shorts x, Shorts y)
      : across(x), down(y), first_row(hn::ShiftRight<position_bits>(y)) {
    picks[0] = hn::Or(hn::ShiftLeft<8>(hn::ShiftRight<position_bits>(x)), shorts_of(0x80));
    RECTO_UNROLL
    for (int i = 1; i < 4; ++i) picks[i] = hn::Add(picks[i - 1], shorts_of(0x100));
  }
};

// Sixteen bytes from each of the starts.
template <typename Tag>
inline hn::Vec<Tag> load_groups(Tag tag, const std::uint8_t* const* starts, std::ptrdiff_t offset) {
  if constexpr (hn::MaxLanes(Tag()) == 16) {
    return hn::LoadU(tag, starts[0] + offset);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_groups(half, starts + hn::MaxLanes(half) / 16, offset),
                       load_groups(half, starts, offset));
  }
}

// `ExtraRows` repeats `extra_rows` where that is known, and is negative elsewhere. A surplus row
// adds exactly nothing, so every form gives the same bytes.
template <int ExtraRows>
inline void filter_groups(GroupWeights& weights, int extra_rows, const std::uint8_t* const* starts,
                          std::ptrdiff_t offset, std::ptrdiff_t stride, std::uint8_t* result) {
  const ShortTag tag;
  FixedWeights &across = weights.across, &down = weights.down;
  const auto filtered_row = [&](int row) {
    const auto bytes =
        load_groups(hn::Repartition<std::uint8_t, ShortTag>(), starts, offset + row * stride);
    const Shorts centred = hn::Xor(hn::BitCast(tag, bytes), shorts_of(0x8080));
    const auto term = [&](int i) {
      return hn::MulFixedPoint15(hn::TableLookupBytesOr0(centred, weights.picks[i]), across.of[i]);
    };
    return hn::Add(hn::Add(term(0), term(1)), hn::Add(term(2), term(3)));
  };

  // Values are now 64 times their distance from 128. This restores that, and rounds.
  Shorts sum = shorts_of(128 * 64 + 32);
  if constexpr (ExtraRows == 0) {
    RECTO_UNROLL
    for (int row = 0; row < 4; ++row) {
      sum = hn::Add(sum, hn::MulFixedPoint15(filtered_row(row), down.of[row]));
    }
  } else if constexpr (ExtraRows == 1) {
    const auto is_upper = hn::Eq(weights.first_row, hn::Zero(tag));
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
    Shorts rows_to_go = weights.first_row;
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

using PlaneRows = std::uint8_t[3][anchor_columns];

// `first` and `last` count groups from the block's first column.
template <int Planes>
HWY_NOINLINE HWY_FLATTEN void filter_planes(const Groups& groups, const PlanarWindow& planes,
                                            int first, int last, PlaneRows& HWY_RESTRICT rows) {
  const std::uint8_t* const data = planes.data;
  const std::ptrdiff_t stride = planes.stride, plane_bytes = planes.plane_bytes;
  for (int group = first & -vector_groups; group < last; group += vector_groups) {
    int extra_rows = 0;
    const std::uint8_t* starts[vector_groups];
    RECTO_UNROLL
    for (int i = 0; i < vector_groups; ++i) {
      extra_rows = std::max(extra_rows, groups.extra_rows[group + i]);
      starts[i] = data + groups.offsets[group + i];
    }
    // The hardware cannot foresee a walk down the rows of a photo that is read in place.
    if (Planes == 1) __builtin_prefetch(starts[0] + 8 * stride);
    GroupWeights weights(positions_of(groups.x, group), positions_of(groups.y, group));
    const auto filter = [&](auto known) {
      RECTO_UNROLL
      for (int plane = 0; plane < Planes; ++plane) {
        filter_groups<known.value>(weights, extra_rows, starts, plane * plane_bytes, stride,
                                   rows[plane] + group * group_pixels);
      }
    };
    if (extra_rows == 0) {
      filter(std::integral_constant<int, 0>());
    } else if (extra_rows == 1) {
      filter(std::integral_constant<int, 1>());
    } else {
      filter(std::integral_constant<int, -1>());
    }
  }
}

template <int Channels>
HWY_FLATTEN void interleave_planes(const PlaneRows& rows, int first, int last,
                                   std::uint8_t* HWY_RESTRICT pixels) {
  const ByteTag tag;
  constexpr int width = hn::MaxLanes(tag);
  int i = first;
  for (; i + width <= last; i += width, pixels += width * Channels) {
    const auto plane = [&](int c) { return hn::LoadU(tag, rows[c] + i); };
    const auto opaque = hn::Set(tag, 255);
    if constexpr (Channels == 1) hn::StoreU(plane(0), tag, pixels);
    if constexpr (Channels == 2) hn::StoreInterleaved2(plane(0), opaque, tag, pixels);
    if constexpr (Channels == 3) hn::StoreInterleaved3(plane(0), plane(1), plane(2), tag, pixels);
    if constexpr (Channels == 4)
      hn::StoreInterleaved4(plane(0), plane(1), plane(2), opaque, tag, pixels);
  }
  for (; i < last; ++i) {
    for (int c = 0; c < Channels; ++c) *pixels++ = c < (Channels < 3 ? 1 : 3) ? rows[c][i] : 255;
  }
}

// Renders those of the output's `columns` in the anchor's row that suit, and returns them. `pixels`
// are at the first of all.
HWY_NOINLINE HWY_FLATTEN inline ColumnSpan warp_byte_run(
    const WarpSource& source, const KernelMapping& mapping, const Anchor& anchor,
    const WarpBlock& block, const PlanarWindow& planes, ColumnSpan columns, int channels,
    std::uint8_t* pixels) {
  Groups groups;
  ColumnSpan done = plan_groups(source, mapping, anchor, block, planes, groups);
  done = {std::max(done.first, columns.first), std::min(done.last, columns.last)};
  if (done.first >= done.last) return {columns.first, columns.first};
  pixels += std::ptrdiff_t{done.first - columns.first} * channels;
  const int first = done.first - block.whole.x, last = done.last - block.whole.x;
  HWY_ALIGN PlaneRows rows;
  (channels < 3 ? filter_planes<1> : filter_planes<3>)(groups, planes, first / group_pixels,
                                                       parts_of(last, group_pixels), rows);
  if (channels == 1) interleave_planes<1>(rows, first, last, pixels);
  if (channels == 2) interleave_planes<2>(rows, first, last, pixels);
  if (channels == 3) interleave_planes<3>(rows, first, last, pixels);
  if (channels == 4) interleave_planes<4>(rows, first, last, pixels);
  return done;
}

#endif

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
