// People or animals as a pose estimator finds them, in each video alone.
//
// A *detection* is one individual's keypoints in one frame of one camera. A *tracklet* is a run of
// detections in one camera, and a *track* is a run of poses in space. A *label* is what a file
// calls a detection, which may mean little. docs/individuals.md describes the method.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "host/markers/misfit/footage.hpp"

namespace recto::identity {

// In place of a track or an individual.
inline constexpr int nobody = -1;

struct Keypoint {
  std::uint32_t part;
  float x_px, y_px;
};

struct Outline {
  float x_px = 0, y_px = 0;  // The mean of the keypoints.
  float size_px = 0;         // Their RMS distance from it.

  float distance_px(const Outline& other) const {
    return std::hypot(x_px - other.x_px, y_px - other.y_px);
  }
};

[[nodiscard]] Outline outline_of(std::span<const Keypoint> keypoints);

struct Detection {
  int camera = 0, label = 0;
  std::vector<Keypoint> keypoints;  // At least one, in the order of their parts.
  Outline outline;
  int tracklet = 0;
};

struct Instant {
  std::int64_t frame = 0;
  std::vector<Detection> detections;  // In the order of the cameras.
  // Counts frames by the take's own step, which may be ten frames or a time stamp's.
  std::int64_t tick = 0;
};

enum class LabelKind {
  place,     // In a list, as OpenPose's. It does not outlast its frame.
  stray,     // A tracker's name that stands for nobody in the other cameras.
  numbered,  // Such as track_0, which a tracker may have given to another in each video.
  personal,  // Such as male.
  object     // A name that the user vouches for in all cameras.
};

struct Scene {
  std::span<const Camera> cameras;
  std::vector<LabelKind> labels;
  std::size_t parts = 0;
  std::vector<std::int64_t> frames;  // Some that hold detections, spread over the take in order.
  // Visits those of the frames that hold detections, in order. A camera's own frame is the
  // instant's plus its lag.
  std::function<void(FrameSpan frames, std::span<const std::int64_t> lags,
                     const std::function<void(Instant&)>& visit)>
      read;
};

// Wider than any take, also with a lag.
inline constexpr FrameSpan all_frames{-(std::int64_t{3} << 60), std::int64_t{3} << 60};

// For two ranges in the order of their `part`, until `visit` returns false.
template <typename One, typename Other, typename Visit>
void for_common_parts(const One& one, const Other& other, Visit visit) {
  auto second = other.begin();
  for (const auto& first : one) {
    while (second != other.end() && second->part < first.part) ++second;
    if (second == other.end() || (second->part == first.part && !visit(first, *second))) return;
  }
}

}  // namespace recto::identity
