// Follows individuals within each camera. It needs no calibration, so it also works in a camera
// that lags or is wrong. Where it is in doubt it starts a new tracklet.
#pragma once

#include <optional>

#include "host/markers/individuals/detections.hpp"

namespace recto::identity {

// The ticks after which a tracklet that is not seen ends.
inline constexpr std::int64_t tracklet_patience = 5;

class TrackletFollower {
 public:
  explicit TrackletFollower(const Scene& scene)
      : labels_(scene.labels), running_(scene.cameras.size()) {}

  // Sets the instant's tick and its detections' tracklets, which are numbered as they start.
  void follow(Instant& instant);

 private:
  struct Tracklet {
    Detection last;
    std::int64_t tick = 0;
    bool has_moved = false;
    float vx_px = 0, vy_px = 0, jitter_px = 0;

    double distance_px(const Detection& next, float ticks, std::vector<double>& room) const;
    double reach_px(const Detection& next, float ticks) const;
    void move_to(const Detection& next, std::int64_t now, float distance_px);
  };

  void advance_to(std::int64_t frame);
  void follow_in(std::vector<Tracklet>& running, std::span<Detection> detections);

  std::span<const LabelKind> labels_;
  std::vector<std::vector<Tracklet>> running_;  // For each camera.
  std::optional<std::int64_t> frame_, step_;
  std::int64_t tick_ = 0;
  int count_ = 0;
  std::vector<double> distances_px_, room_;
};

}  // namespace recto::identity
