// How a take's videos differ from the calibration: from the job's keys, and back to keys as advice.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/markers/video_layout.hpp"
#include "pipeline/job/take_settings.hpp"

namespace recto {

// One of each for every camera.
struct VideoSettings {
  std::vector<int> true_cameras;     // Whose observations are filed under it.
  std::vector<VideoLayout> layouts;  // By the true camera.
  std::vector<int> frame_offsets;    // Likewise. They are added to its frame numbers.
};

[[nodiscard]] VideoSettings videos_of(const TakeSettings& take, std::span<const Camera> cameras);

// The lines of a [[take]] that must change to go from `given` to `wanted`.
[[nodiscard]] std::vector<std::string> video_keys(const VideoSettings& given,
                                                  const VideoSettings& wanted,
                                                  std::span<const Camera> cameras);

}  // namespace recto
