// The shared warp as SIMD loops. The pixels after one anchor are located, then filtered, then
// stored: three short loops keep more work in flight than one long one.
#include "kernels/cpu/warp_rows.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "kernels/cpu/prefilter_loops.hpp"
#include "kernels/shared/output_pixel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/warp_rows.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/byte_plane-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recto::HWY_NAMESPACE {
namespace {

// One row's pixels after one anchor. Arrays are indexed by the column's offset from the anchor.
struct Run {
  int first, last;                                       // Multiples of the lane count.
  HWY_ALIGN float x[anchor_columns], y[anchor_columns];  // x is `hidden` where nothing is shown.
  HWY_ALIGN float width[anchor_columns], height[anchor_columns], shear[anchor_columns];
  HWY_ALIGN float values[4][anchor_columns];
};

// Outside every window, although one may overhang the photo.
constexpr float hidden = -8;

template <bool WithFootprints>
HWY_NOINLINE HWY_FLATTEN void locate(const KernelMapping& HWY_RESTRICT mapping, Anchor anchor,
                                     int photo_width, int photo_height, float per_row_step,
                                     Run& HWY_RESTRICT run) {
  Floats offset = Floats::counting_from(float(run.first));
  for (int i = run.first, last = run.last; i < last; i += lanes, offset += float(lanes)) {
    MappedPoint<Floats> point = map_to_photo(mapping, anchor, offset);
    const auto shown = is_in_photo(point, photo_width, photo_height);
    select(shown, point.x, hidden).store(run.x + i);
    select(shown, point.y * per_row_step, 0.0F).store(run.y + i);
    if constexpr (WithFootprints) {
      Footprint<Floats> footprint = footprint_of(point);
      select(shown, footprint.width, 1.0F).store(run.width + i);
      select(shown, footprint.height, 1.0F).store(run.height + i);
      select(shown, footprint.shear, 0.0F).store(run.shear + i);
    }
  }
}

template <int Colours>
void store(const OutputPixel<Floats, Colours>& pixel, Run& run, int i) {
  RECTO_UNROLL
  for (int c = 0; c <= Colours; ++c) pixel.value[c].store(run.values[c] + i);
}

enum class Sampler { nearest, linear, cubic, widened };

template <typename Format, Sampler Chosen>
HWY_NOINLINE HWY_FLATTEN void filter_run(const WarpSource& source, OutputRange range,
                                         Run& HWY_RESTRICT run) {
  LaneTaps<Format> taps{source};
  for (int i = run.first, last = run.last; i < last; i += lanes) {
    const Floats x = Floats::load(run.x + i), y = Floats::load(run.y + i);
    const auto shown = x > Floats(hidden);
    Colour<Floats, Format> colour = Colour<Floats, Format>::zero();
    if (any(shown)) {
      if constexpr (Chosen == Sampler::nearest) colour = sample_nearest(taps, x, y);
      if constexpr (Chosen == Sampler::linear) colour = sample_linear(taps, x, y);
      if constexpr (Chosen == Sampler::cubic) colour = sample_cubic(taps, x, y);
      if constexpr (Chosen == Sampler::widened) {
        colour = sample_widened<LaneTaps<Format>, Floats>(
            taps, x, y,
            {Floats::load(run.width + i), Floats::load(run.height + i),
             Floats::load(run.shear + i)});
      }
    }
    store(to_output(colour, shown, range), run, i);
  }
}

#if HWY_TARGET == HWY_SCALAR

template <typename Format>
void filter_cubic(const WarpSource& source, OutputRange range, Run& run) {
  filter_run<Format, Sampler::cubic>(source, range, run);
}

#else

// There is only this one copy of the arithmetic, since the compiler might round another otherwise.
template <typename Format>
HWY_NOINLINE HWY_FLATTEN void filter_found(typename LaneTaps<Format>::Found found,
                                           OutputRange range, int first, int last,
                                           Run& HWY_RESTRICT run) {
  // The hardware cannot foresee a walk down the rows.
  const std::ptrdiff_t rows_ahead = 6 * found.stride;
  for (int i = first; i < last; i += lanes, found.offsets += lanes) {
    __builtin_prefetch(found.data + found.offsets[0] + rows_ahead);
    const Floats x = Floats::load(run.x + i);
    auto colour = sample_cubic(found, x, Floats::load(run.y + i));
    store(to_output(colour, x > Floats(hidden), range), run, i);
  }
}

// Stretches that lie well inside the source are read in place, and other vectors from a copy.
template <typename Format>
HWY_NOINLINE HWY_FLATTEN void filter_cubic(const WarpSource& source, OutputRange range,
                                           Run& HWY_RESTRICT run) {
  LaneTaps<Format> taps{source};
  std::uint32_t offsets[anchor_columns];
  int done = run.first;
  const auto filter_in_place = [&](int end) {
    if (done == end) return;
    filter_found<Format>({source.pixels.data, source.pixels.stride, offsets + done}, range, done,
                         end, run);
  };
  for (int i = run.first, last = run.last; i < last; i += lanes) {
    const Floats x = Floats::load(run.x + i);
    const Floats left = floor(x) - 1.0F, top = floor(Floats::load(run.y + i)) - 1.0F;
    taps.store_offsets(left, top, offsets + i);
    if (HWY_LIKELY(!any(taps.template room_around<4, 4>(left, top) < Floats(0.0F)))) continue;
    filter_in_place(i);
    done = i + lanes;
    const auto shown = x > Floats(hidden);
    if (any(shown)) {
      filter_found<Format>(taps.template copy_of<4, 4>(left, top, offsets + i), range, i, done,
                           run);
    } else {
      store(to_output(Colour<Floats, Format>::zero(), shown, range), run, i);
    }
  }
  filter_in_place(run.last);
}

#endif

template <typename Format>
void filter(const WarpSource& source, Sampler chosen, const OutputRange& range, Run& run) {
  if (chosen == Sampler::nearest) return filter_run<Format, Sampler::nearest>(source, range, run);
  if (chosen == Sampler::linear) return filter_run<Format, Sampler::linear>(source, range, run);
  if (chosen == Sampler::widened) return filter_run<Format, Sampler::widened>(source, range, run);
  filter_cubic<Format>(source, range, run);
}

template <typename Format>
void interleave(const Run& HWY_RESTRICT run, ColumnSpan span, std::uint8_t* HWY_RESTRICT bytes) {
  auto* samples = reinterpret_cast<typename Format::Sample*>(bytes);
  for (std::ptrdiff_t i = 0; i < span.last - span.first; ++i) {
    for (int c = 0; c < Format::channels; ++c) {
      samples[i * Format::channels + c] = int(run.values[c][span.first + i]);
    }
  }
}

template <typename Format>
void fill_background(const OutputRange& range, int count, std::uint8_t* bytes) {
  typename Format::Sample pixel[Format::channels] = {};
  for (int c = 0; c < Format::colours; ++c) pixel[c] = std::lround(range.background[c]);
  for (std::ptrdiff_t i = 0; i < count; ++i)
    std::memcpy(bytes + i * sizeof pixel, pixel, sizeof pixel);
}

Sampler sampler_for(Filter filter, BlockMethod method) {
  if (filter != Filter::cubic) return filter == Filter::linear ? Sampler::linear : Sampler::nearest;
  return method == BlockMethod::widened ? Sampler::widened : Sampler::cubic;
}

class BlockWarper {
 public:
  BlockWarper(const WarpSource& source, const WarpTile& tile, const KernelMapping& mapping)
      : photo_(source), tile_(tile), mapping_(mapping), range_(output_range(tile)) {
    filter_ = with_layout(source.pixels.format, [](auto f) { return &filter<decltype(f)>; });
    interleave_ = with_layout(tile.pixels.format, [](auto f) { return &interleave<decltype(f)>; });
    fill_ = with_layout(tile.pixels.format, [](auto f) { return &fill_background<decltype(f)>; });
  }

  void warp(const WarpBlock& block, std::span<const TapPair> pairs) {
    block_ = &block;
    pairs_ = pairs;
    is_prepared_ = false;
    for (int row = block.area.y; row < block.area.bottom(); ++row) {
      warp_row(row - tile_.y, {block.area.x, block.area.right()});
    }
  }

 private:
  // `columns` are the output's.
  void warp_row(int tile_row, ColumnSpan columns) {
    if (tile_.row_starts == nullptr) return warp_span(tile_row, columns);
    int done = columns.first;
    for (int i = tile_.row_starts[tile_row]; i < tile_.row_starts[tile_row + 1]; ++i) {
      const ColumnSpan span{std::max(tile_.spans[i].first, done),
                            std::min(tile_.spans[i].last, columns.last)};
      if (span.first >= span.last) continue;
      fill_(range_, span.first - done, pixel_at(done, tile_row));
      warp_span(tile_row, span);
      done = span.last;
    }
    fill_(range_, columns.last - done, pixel_at(done, tile_row));
  }

  std::uint8_t* pixel_at(int column, int tile_row) const {
    return tile_.pixels.at(column - tile_.x, tile_row);
  }

  // A block that lies outside the perimeter is never prepared.
  void prepare() {
    is_prepared_ = true;
    source_ = photo_;
    const PixelFormat format = photo_.pixels.format;
    if (block_->method == BlockMethod::prefiltered) {
      thread_local std::vector<std::uint8_t> memory;
      const Rect& window = block_->window;
      const MutableImageView smoothed =
          image_in(memory, window.width + prefilter_slack, window.height + window_slack, format);
      prefilter_window(photo_, *block_, pairs_, smoothed);
      source_ = {smoothed, window.x, window.y, photo_.photo_width, photo_.photo_height};
    }
#if HWY_TARGET != HWY_SCALAR
    planes_.reset();
    if (format.pixel_bytes() == format.colours() && tile_.pixels.format.sample_bytes == 1 &&
        suits_groups(*block_)) {
      planes_ = planar_window(source_, block_->window,
                              std::abs(block_->step[1]) > std::abs(block_->step[0]));
    }
#endif
  }

  void warp_span(int tile_row, ColumnSpan span) {
    if (!is_prepared_) prepare();
    const int anchor_column = span.first / anchor_columns * anchor_columns;
    const Anchor anchor = anchor_at(mapping_, anchor_column, tile_.y + tile_row);
    ColumnSpan done{span.first, span.first};
#if HWY_TARGET != HWY_SCALAR
    if (planes_) {
      done = warp_byte_run(source_, mapping_, anchor, *block_, *planes_, span,
                           tile_.pixels.format.channels, pixel_at(span.first, tile_row));
    }
#endif
    for (const ColumnSpan& rest :
         {ColumnSpan{span.first, done.first}, ColumnSpan{done.last, span.last}}) {
      if (rest.first == rest.last) continue;
      warp_in_floats(anchor, {rest.first - anchor_column, rest.last - anchor_column},
                     pixel_at(rest.first, tile_row));
    }
  }

  void warp_in_floats(const Anchor& anchor, ColumnSpan offsets, std::uint8_t* pixels) {
    run_.first = offsets.first / lanes * lanes;
    run_.last = rounded_up(offsets.last, lanes);
    const Sampler sampler = sampler_for(tile_.filter, block_->method);
    (sampler == Sampler::widened ? locate<true> : locate<false>)(mapping_, anchor,
                                                                 source_.photo_width,
                                                                 source_.photo_height,
                                                                 1 / float(block_->row_step), run_);
    filter_(source_, sampler, range_, run_);
    interleave_(run_, offsets, pixels);
  }

  const WarpSource& photo_;
  const WarpTile& tile_;
  const KernelMapping& mapping_;
  OutputRange range_;
  const WarpBlock* block_ = nullptr;
  std::span<const TapPair> pairs_;
  bool is_prepared_ = false;
  WarpSource source_;  // What the block's filter reads: the photo, or its smoothed window.
  std::optional<PlanarWindow> planes_;
  void (*filter_)(const WarpSource&, Sampler, const OutputRange&, Run&);
  void (*interleave_)(const Run&, ColumnSpan, std::uint8_t*);
  void (*fill_)(const OutputRange&, int, std::uint8_t*);
  Run run_;
};

}  // namespace

void warp_part(const WarpSource& source, const WarpTile& tile, const Rect& part) {
  const KernelMapping mapping = for_kernel(tile.mapping);
  const WarpPlan plan = plan_warp(mapping, tile.filter, source, part);
  BlockWarper warper(source, tile, mapping);
  for (const WarpBlock& block : plan.blocks) warper.warp(block, plan.pairs);
}

}  // namespace recto::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recto {

HWY_EXPORT(warp_part);

void warp_rows(const WarpSource& source, const WarpTile& tile, const Rect& part) {
  HWY_DYNAMIC_DISPATCH(warp_part)(source, tile, part);
}

}  // namespace recto
#endif
