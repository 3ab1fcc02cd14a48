// In a large rig, the few cameras in which a dot's point is best sought.
#pragma once

#include <span>
#include <vector>

#include "host/markers/unlabelled/dot_matching.hpp"

namespace recto {

// For each camera, in order, those that most often see its points from the side. None at all in a
// small rig, or if points have so few views that every camera is needed to find them.
[[nodiscard]] std::vector<std::vector<int>> choose_partners(const Rig& rig,
                                                            std::span<const MatchedFrame> sample);

}  // namespace recto
