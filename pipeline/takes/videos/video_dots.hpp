// The dots in one camera's video.
#pragma once

#include "pipeline/takes/videos/camera_videos.hpp"
#include "pipeline/takes/videos/dot_resampler.hpp"

namespace recto {

// From at most so many of its frames.
[[nodiscard]] Backdrop video_backdrop(const Video& video, std::size_t frames,
                                      const DotLimits& limits);

// Works in parallel. `count` is told of each of the video's frames, and `sink` of each of the
// clock's, both in their order.
void find_video_dots(const Video& video, const VideoClock& clock, const DotLimits& limits,
                     const Backdrop* backdrop, const std::function<void(const FoundDots&)>& count,
                     const DotSink& sink);

}  // namespace recto
