// Detections as rays, and how far those of two cameras miss each other.
#pragma once

#include "host/markers/individuals/detections.hpp"
#include "host/markers/unlabelled/dot_rays.hpp"

namespace recto::identity {

struct PartRay {
  std::uint32_t part;
  int ray;
};

// It points into the rig.
class InstantRays {
 public:
  InstantRays(const Rig& rig, Instant seen);

  // Without the keypoints that the lens model does not reach.
  std::span<const PartRay> of(std::size_t detection) const {
    return std::span(parts_).subspan(starts_[detection],
                                     starts_[detection + 1] - starts_[detection]);
  }

  Instant instant;
  FrameRays rays;

 private:
  std::vector<PartRay> parts_;
  std::vector<std::size_t> starts_{0};
};

struct Miss {
  double px = NAN;    // The median of Sampson's distance. NaN if they cannot be compared.
  double weight = 0;  // Up to 1, for enough common parts.
};

class Epipolars {
 public:
  Epipolars(const Scene& scene, const Rig& rig);

  // The first detection's camera comes first in the rig. Beyond `far_px` the miss is only rough.
  [[nodiscard]] Miss miss(const InstantRays& one, std::size_t first, const InstantRays& other,
                          std::size_t second, double far_px = HUGE_VAL) const;

 private:
  double enough_parts_;
  std::vector<std::vector<Eigen::Matrix3d>> fundamentals_;  // By the second camera and the first.
};

}  // namespace recto::identity
