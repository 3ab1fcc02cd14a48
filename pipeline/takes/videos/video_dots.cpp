#include "pipeline/takes/videos/video_dots.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "host/base/parallel.hpp"
#include "host/io/video/frame_reader.hpp"

namespace recto {
namespace {

int decoder_threads() { return std::clamp(available_threads() / 2, 1, 8); }

// Compression puts faint specks around a bright dot, and where it has just been.
void drop_echoes(std::vector<FoundDot>& dots) {
  constexpr double brightest_share = 0.15, reach_px = 64;
  std::vector<FoundDot> by_x = dots;
  std::ranges::sort(by_x, {}, &FoundDot::x_px);
  std::erase_if(dots, [&](const FoundDot& dot) {
    const auto first = std::ranges::lower_bound(by_x, dot.x_px - reach_px, {}, &FoundDot::x_px);
    const auto last = std::ranges::upper_bound(by_x, dot.x_px + reach_px, {}, &FoundDot::x_px);
    return std::any_of(first, last, [&](const FoundDot& other) {
      return dot.brightness < brightest_share * other.brightness &&
             std::abs(other.y_px - dot.y_px) <= reach_px;
    });
  });
}

}  // namespace

Backdrop video_backdrop(const Video& video, std::size_t frames, const DotLimits& limits) {
  BackdropBuilder builder;
  FrameReader(video, spread_frames(video, frames), decoder_threads())
      .read_all(1, [&](std::size_t, ImageView pixels) { builder.add(grey_levels(pixels)); });
  return builder.finish(limits);
}

void find_video_dots(const Video& video, const VideoClock& clock, const DotLimits& limits,
                     const Backdrop* backdrop, const std::function<void(const FoundDots&)>& count,
                     const DotSink& sink) {
  constexpr std::size_t frames_at_once = 128;
  constexpr double longest_step_in_diagonals = 0.04;
  std::vector<std::size_t> all(video.frames.size());
  std::iota(all.begin(), all.end(), 0);
  FrameReader reader(video, std::move(all), decoder_threads());
  DotResampler resampler(longest_step_in_diagonals * std::hypot(video.width, video.height), sink);
  std::mutex mutex;
  std::size_t previous = 0;
  for (bool has_more = true; has_more;) {
    std::map<std::size_t, FoundDots> found;
    has_more =
        reader.read(frames_at_once, available_threads(), [&](std::size_t index, ImageView pixels) {
          FoundDots dots = find_dots(grey_levels(pixels), limits, backdrop);
          if (!video.is_lossless && !limits.threshold) drop_echoes(dots.dots);
          const std::scoped_lock lock(mutex);
          found[index] = std::move(dots);
        });
    for (auto& [index, dots] : found) {
      count(dots);
      const bool follows = index == previous + 1 && leads_to_next(video, previous);
      resampler.add(clock.place_of(video, index), !follows, std::move(dots.dots));
      previous = index;
    }
  }
  resampler.finish();
}

}  // namespace recto
