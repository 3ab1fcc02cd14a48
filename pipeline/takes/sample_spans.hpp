// What the steps after triangulation share.
#pragma once

#include <Eigen/Core>
#include <cmath>

#include "host/io/motion/trajectories.hpp"

namespace recto {

using SampleSpan = std::span<const TrajectorySample>;

inline TrajectorySample filled_sample(std::int64_t frame, std::uint32_t marker,
                                      const Eigen::Vector3d& at, Filling filling) {
  return {frame, marker, 0, {at.x(), at.y(), at.z()}, {NAN, NAN, NAN}, NAN, filling};
}

inline bool share_frame(const TrajectorySample& one, const TrajectorySample& next) {
  return next.frame == one.frame;
}

// Calls `visit` with each longest stretch in which every sample `follows` the one before.
template <typename Sample, typename Follows, typename Visit>
void for_each_stretch(std::span<Sample> samples, Follows follows, Visit visit) {
  for (std::size_t first = 0, past = 1; past <= samples.size(); ++past) {
    if (past < samples.size() && follows(samples[past - 1], samples[past])) continue;
    visit(samples.subspan(first, past - first));
    first = past;
  }
}

}  // namespace recto
