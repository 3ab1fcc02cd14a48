// A take as the search for its faults reads it: view by view, on demand.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/markers/sightings.hpp"
#include "host/markers/video_layout.hpp"

namespace recto {

struct FrameSpan {
  std::int64_t first = 0, last = -1;

  std::int64_t count() const { return last - first + 1; }
};

struct MarkedDot {
  std::uint32_t marker = 0;  // 0 for all unlabelled dots.
  double x_px = 0, y_px = 0;
};

struct Footage {
  std::span<const Camera> cameras;
  std::vector<VideoLayout> layouts;   // What has been undone in each camera's pixels.
  std::vector<std::int64_t> anchors;  // The frames to judge by, in order.
  // Each camera's frames. Empty where frame numbers do not stand for time.
  std::vector<FrameSpan> spans;
  bool is_labelled = true;
  std::function<std::vector<MarkedDot>(int camera, std::int64_t frame)> dots_at;
};

// Of points that have no order in time. It refers to both arguments.
[[nodiscard]] Footage footage_of(std::span<const Camera> cameras, const Sightings& points);

// How to read the observations that are filed under a camera.
struct CameraReading {
  int camera = 0;  // Whose they truly are.
  VideoLayout layout;

  bool operator==(const CameraReading&) const = default;
};

}  // namespace recto
