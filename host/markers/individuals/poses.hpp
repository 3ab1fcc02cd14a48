// A group's keypoints in space, roughly, and the build of the body that they show.
#pragma once

#include <optional>

#include "host/markers/individuals/groups.hpp"

namespace recto::identity {

struct PartPoint {
  std::uint32_t part;
  Eigen::Vector3d position;
};

struct Posture {
  std::vector<PartPoint> points;  // In the order of their parts. None if the rays do not meet.
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  double size = 0;  // About the points' RMS distance from it, but well above their noise.
};

[[nodiscard]] Posture pose_of(const Group& group, const InstantRays& seen, double typical_miss_px);

// The distances between parts with neighbouring numbers, among which are most bones of any
// skeleton.
class Build {
 public:
  void add(const Posture& pose);
  void add(const Build& other);

  // The share by which those distances differ that agree best. Nothing if too few are known.
  [[nodiscard]] std::optional<double> difference_from(const Build& other) const;

 private:
  // Of the logarithms.
  struct Length {
    double count = 0, sum = 0, squares = 0;

    double mean() const { return sum / count; }
    double variance() const { return std::max(squares / count - mean() * mean(), 0.0); }
  };

  std::vector<Length> lengths_;
};

}  // namespace recto::identity
