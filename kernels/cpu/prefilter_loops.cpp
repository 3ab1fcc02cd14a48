// Each pass is a weighted sum of shifted rows, in the widest vectors that there are.
#include "kernels/cpu/prefilter_loops.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "kernels/shared/prefilter.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/prefilter_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {
namespace {

template <typename Sample>
struct ShiftedRows {
  const Sample *one, *other;
  std::int16_t weight;
};

#if HWY_TARGET != HWY_SCALAR

// Prefilter's arithmetic, for `prefilter_slack` samples at a time.
template <typename Format>
struct VectorPrefilter {
  using Rules = Prefilter<Format>;
  using Sample = typename Format::Sample;
  using Lane = std::make_signed_t<typename Rules::Sum>;
  using Tag = hn::CappedTag<Lane, prefilter_slack>;
  using Sums = hn::Vec<Tag>;
  static constexpr int width = hn::MaxLanes(Tag()), vectors = prefilter_slack / width;

  template <typename In, typename Out>
  HWY_NOINLINE HWY_FLATTEN static void sum(std::span<const ShiftedRows<In>> pairs, int samples,
                                           Out* HWY_RESTRICT out) {
    if (pairs.size() != 3) return sum_each<In>(pairs, samples, out);
    // These are all that a slight shrink has, and they fit the registers.
    sum_each<In>(std::array{pairs[0], pairs[1], pairs[2]}, samples, out);
  }

 private:
  template <typename In, typename Pairs, typename Out>
  static void sum_each(Pairs pairs, int samples, Out* HWY_RESTRICT out) {
    constexpr bool is_down = std::is_same_v<In, Sample>;
    for (std::ptrdiff_t at = 0; at < samples; at += prefilter_slack) {
      Sums sums[vectors];
      for (Sums& sum : sums) sum = all_of(is_down ? Rules::down_start : Rules::across_start);
      for (const auto& [one, other, weight] : pairs) {
        RECTO_UNROLL
        for (int i = 0; i < vectors; ++i) {
          const Sums both = hn::Add(levels(one + at + i * width), levels(other + at + i * width));
          if constexpr (Rules::is_short) {
            sums[i] = hn::Add(sums[i], hn::MulFixedPoint15(is_down ? hn::ShiftLeft<6>(both) : both,
                                                           all_of(weight)));
          } else {
            sums[i] = hn::Add(sums[i], hn::Mul(both, all_of(weight)));
          }
        }
      }
      RECTO_UNROLL
      for (int i = 0; i < vectors; ++i) store(sums[i], out + at + i * width);
    }
  }

  static Sums all_of(std::int64_t value) { return hn::Set(Tag(), Lane(value)); }

  template <typename In>
  static Sums levels(const In* samples) {
    const auto stored = hn::LoadU(hn::Rebind<In, Tag>(), samples);
    if constexpr (std::is_same_v<In, Lane>) {
      return stored;
    } else if constexpr (Format::has_alpha && std::is_same_v<In, Sample>) {
      return covered(hn::PromoteTo(Tag(), stored));
    } else {
      return hn::PromoteTo(Tag(), stored);
    }
  }

  static Sums alpha_of(Sums pixels) {
    return Format::channels == 4 ? hn::Broadcast<3>(pixels) : hn::DupOdd(pixels);
  }

  static Sums in_alpha_lanes(int value) {
    const Sums channel = hn::And(hn::Iota(Tag(), 0), all_of(Format::channels - 1));
    return hn::IfThenElseZero(hn::Eq(channel, all_of(Format::colours)), all_of(value));
  }

  static Sums uncovered(Sums levels) {
    const hn::RebindToFloat<Tag> floats;
    const Sums full = hn::Max(hn::Or(alpha_of(levels), in_alpha_lanes(65535)), all_of(1));
    const auto share = hn::Min(hn::Div(hn::ConvertTo(floats, levels), hn::ConvertTo(floats, full)),
                               hn::Set(floats, 1));
    const Sums halves =
        hn::ConvertTo(Tag(), hn::Mul(share, hn::Set(floats, 2 * Format::max_value)));
    return hn::ShiftRight<1>(hn::Add(halves, all_of(1)));
  }

  static Sums covered(Sums samples) {
    const hn::RebindToUnsigned<Tag> words;
    const auto product = hn::BitCast(
        words, hn::Mul(hn::Or(samples, in_alpha_lanes(int(Format::max_value))), alpha_of(samples)));
    const auto scaled =
        sizeof(Sample) == 1
            ? hn::ShiftRight<15>(
                  hn::Add(hn::Mul(product, hn::Set(words, 33026)), hn::Set(words, 16384)))
            : hn::ShiftRight<16>(
                  hn::Add(hn::Add(product, hn::ShiftRight<16>(product)), hn::Set(words, 32768)));
    return hn::BitCast(Tag(), scaled);
  }

  template <typename Out>
  static void store(Sums sums, Out* out) {
    const hn::Rebind<Out, Tag> narrow;
    if constexpr (std::is_same_v<Out, Lane>) {
      hn::StoreU(sums, narrow, out);
    } else if constexpr (Rules::is_short) {
      hn::StoreU(hn::DemoteTo(narrow, hn::ShiftRight<6>(sums)), narrow, out);
    } else if constexpr (!std::is_same_v<Out, Sample>) {
      hn::StoreU(hn::DemoteTo(narrow, hn::ShiftRight<15>(sums)), narrow, out);
    } else {
      Sums level = hn::Add(hn::ShiftRight<15>(sums), all_of(32768));
      if constexpr (Format::has_alpha)
        level = uncovered(hn::Clamp(level, all_of(0), all_of(65535)));
      hn::StoreU(hn::DemoteTo(narrow, level), narrow, out);
    }
  }
};

#endif

// Without alpha the channels do not meet, so `Format` then has one and a row has more pixels.
template <typename Format>
class RowSmoother {
 public:
  RowSmoother(const WarpSource& source, const WarpBlock& block, std::span<const TapPair> pairs)
      : source_(source),
        block_(block),
        down_(pairs.subspan(block.first_pair, block.down_pairs)),
        across_(pairs.subspan(block.first_pair + block.down_pairs, block.across_pairs)),
        channels_(source.pixels.format.channels),
        first_(block.window.x - across_[0].x),
        last_(block.window.right() + across_[0].x),
        between_((last_ - first_) * channels_ + prefilter_slack),
        rows_(down_.size()) {
    for (const TapPair& pair : across_) {
      columns_.push_back(
          {between_at(block.window.x + pair.x), between_at(block.window.x - pair.x), pair.weight});
    }
    int reach = 0;
    for (const TapPair& pair : down_) reach = std::max(reach, std::abs(pair.x));
    const int end = source.x + source.pixels.width - reach;
    inner_first_ = std::clamp(source.x + reach, first_, last_);
    // The inner columns are whole vectors. Those may reach past the last, but not out of memory.
    const int wanted = rounded_up((last_ - inner_first_) * channels_, prefilter_slack);
    const int possible =
        std::max(end - inner_first_, 0) * channels_ / prefilter_slack * prefilter_slack;
    inner_samples_ = HWY_TARGET == HWY_SCALAR ? 0 : std::min(wanted, possible);
    inner_last_ = std::min(inner_first_ + inner_samples_ / channels_, last_);
  }

  HWY_FLATTEN void smooth(int row, typename Format::Sample* smoothed) {
    const int y = row * block_.row_step;
    sum_down(y);
    for (int x = first_; x < inner_first_; ++x) smooth_down_at_edge(x, y);
    for (int x = inner_last_; x < last_; ++x) smooth_down_at_edge(x, y);
    const int samples = block_.window.width * channels_;
#if HWY_TARGET == HWY_SCALAR
    for (int at = 0; at < samples; at += Format::channels) {
      Rules::smooth_across(between_at(block_.window.x) + at, across_.data(), int(across_.size()),
                           channels_, smoothed + at);
    }
#else
    VectorPrefilter<Format>::template sum<std::int16_t>(columns_, samples, smoothed);
#endif
  }

 private:
  using Rules = Prefilter<Format>;
  using Sample = typename Format::Sample;

  const Sample* stored(int x, int y) const {
    return reinterpret_cast<const Sample*>(nearest_stored(source_, x, y));
  }
  std::int16_t* between_at(int x) { return between_.data() + (x - first_) * channels_; }

  void sum_down([[maybe_unused]] int y) {
#if HWY_TARGET != HWY_SCALAR
    // The hardware cannot foresee a walk down the rows.
    for (int row = 0; row < block_.row_step; ++row) {
      const Sample* ahead = stored(inner_first_, y + down_[0].y + 2 * block_.row_step + 2 - row);
      for (int i = 0; i < inner_samples_; i += 64 / sizeof(Sample)) __builtin_prefetch(ahead + i);
    }
    const ImageView& held = source_.pixels;
    const int reach = down_[0].y, row = y - source_.y;
    const bool is_inner = row > reach + block_.row_step && row + reach < held.height && has_rows_;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      auto& [one, other, weight] = rows_[i];
      if (is_inner) {
        const std::ptrdiff_t step = block_.row_step * held.stride / std::ptrdiff_t{sizeof(Sample)};
        one += step, other += step;
      } else {
        const TapPair& pair = down_[i];
        rows_[i] = {stored(inner_first_ + pair.x, y + pair.y),
                    stored(inner_first_ - pair.x, y - pair.y), pair.weight};
      }
    }
    has_rows_ = true;
    VectorPrefilter<Format>::template sum<Sample>(rows_, inner_samples_, between_at(inner_first_));
#endif
  }

  void smooth_down_at_edge(int x, int y) {
    for (int c = 0; c < channels_; ++c) {
      between_at(x)[c] = Rules::smoothed_down(source_, down_.data(), int(down_.size()), x, y, c);
    }
  }

  const WarpSource& source_;
  const WarpBlock& block_;
  std::span<const TapPair> down_, across_;
  int channels_;
  int first_, last_;  // The columns that the second pass reads.
  // Those of them whose taps are all in memory.
  int inner_first_, inner_last_, inner_samples_;
  std::vector<std::int16_t> between_;
  std::vector<ShiftedRows<Sample>> rows_;
  bool has_rows_ = false;  // Those of the row before.
  std::vector<ShiftedRows<std::int16_t>> columns_;
};

template <typename Format>
void smooth_window(const WarpSource& source, const WarpBlock& block, std::span<const TapPair> pairs,
                   const MutableImageView& smoothed) {
  RowSmoother<Format> smoother(source, block, pairs);
  for (int row = 0; row < block.window.height; ++row) {
    smoother.smooth(block.window.y + row,
                    reinterpret_cast<typename Format::Sample*>(smoothed.row(row)));
  }
}

}  // namespace

void prefilter_any(const WarpSource& source, const WarpBlock& block, std::span<const TapPair> pairs,
                   const MutableImageView& smoothed) {
  with_layout(source.pixels.format, []<typename Format>(Format) {
    return &smooth_window<
        Layout<Format::has_alpha ? Format::channels : 1, typename Format::Sample>>;
  })(source, block, pairs, smoothed);
}

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recto {

HWY_EXPORT(prefilter_any);

void prefilter_window(const WarpSource& source, const WarpBlock& block,
                      std::span<const TapPair> pairs, const MutableImageView& smoothed) {
  HWY_DYNAMIC_DISPATCH(prefilter_any)(source, block, pairs, smoothed);
}

}  // namespace recto
#endif
