// How a take's cameras differ in time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace recto {

struct DropResult {
  std::int64_t before_frame = 0;  // As its file numbers them.
  std::int64_t frames = 0;        // Below 0 for frames that were repeated.
};

struct ClockResult {
  std::string camera;
  double sigma_frames = 0;
  double last_offset_frames = 0;
  double relative_rate = 1;
  bool resampled = false;
  std::vector<DropResult> dropped;
};

struct TimingResult {
  // Added to each camera's first frame.
  std::vector<std::pair<std::string, double>> offsets_frames;
  std::optional<std::string> reference_camera;
  std::vector<ClockResult> clocks;  // Of the cameras that were put in step.
};

}  // namespace recto
