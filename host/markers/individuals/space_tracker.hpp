// Links each instant's poses to those before.
#pragma once

#include <algorithm>
#include <map>

#include "host/markers/individuals/tracks.hpp"

namespace recto::identity {

class SpaceTracker {
 public:
  explicit SpaceTracker(std::vector<Track>& tracks) : tracks_(tracks) {}

  // The track of each group, or nobody for one whose rays do not meet.
  [[nodiscard]] std::vector<int> follow(const Instant& instant, std::span<const Group> groups,
                                        std::vector<Posture> poses,
                                        std::span<const Precedent> precedents);

 private:
  struct Motion {
    Posture pose;
    Eigen::Vector3d velocity = Eigen::Vector3d::Zero();  // For each tick.
    double surprise = 0.5;  // How far its centre usually is from where it was heading, in sizes.

    // Low where frames were picked from far apart, and any continuity is chance.
    double steadiness() const { return std::clamp(1.5 - 2 * surprise, 0.15, 1.0); }
  };

  // How far the pose is from where the track was heading, as a share of how far it may be.
  double straying(int track, const Posture& pose, std::int64_t tick) const;
  std::map<int, double> gains_of(const Group& group, const Posture& pose, std::int64_t tick,
                                 std::span<const Precedent> precedents) const;
  void extend(int track, const Instant& instant, std::size_t views, Posture pose);

  std::vector<Track>& tracks_;
  std::map<int, Motion> recent_;  // By track.
};

}  // namespace recto::identity
