#include "studio/takes/error_peaks.hpp"

#include <algorithm>
#include <cmath>

namespace recto::studio {

void ErrorPeaks::add(const TrajectorySample& sample) {
  constexpr std::int64_t most_frames = 64;
  if (!std::isfinite(sample.rms_px)) return;
  if (sample.marker >= peaks_.size()) peaks_.resize(sample.marker + 1);
  std::vector<Peak>& peaks = peaks_[sample.marker];
  const TrackError error{sample.frame, sample.rms_px};
  if (peaks.empty() || peaks.back().frames.last + 1 != sample.frame ||
      peaks.back().frames.count() == most_frames) {
    peaks.push_back({{}, error});
  }
  peaks.back().frames.include(sample.frame);
  if (error.rms_px > peaks.back().worst.rms_px) peaks.back().worst = error;
}

std::optional<TrackError> ErrorPeaks::worst_of(const TrackPieces& pieces,
                                               const SamplesOfFrame& samples_of) const {
  TrackError worst{0, -1};
  const auto search = [&](std::uint32_t source, const FrameRange& frames) {
    for (std::int64_t frame = frames.first; frame <= frames.last; ++frame) {
      for (const TrajectorySample& at : samples_of(frame)) {
        if (at.marker == source && at.rms_px > worst.rms_px) worst = {frame, at.rms_px};
      }
    }
  };
  for (const auto& [frames, source] : pieces) {
    if (source >= peaks_.size()) continue;
    const std::vector<Peak>& peaks = peaks_[source];
    auto peak = std::ranges::lower_bound(peaks, frames.first, {},
                                         [](const Peak& own) { return own.frames.last; });
    for (; peak != peaks.end() && peak->frames.first <= frames.last; ++peak) {
      if (peak->worst.rms_px <= worst.rms_px) continue;
      if (frames.contains(peak->worst.frame)) {
        worst = peak->worst;
      } else {
        search(source, {std::max(frames.first, peak->frames.first),
                        std::min(frames.last, peak->frames.last)});
      }
    }
  }
  return worst.rms_px < 0 ? std::nullopt : std::optional(worst);
}

}  // namespace recto::studio
