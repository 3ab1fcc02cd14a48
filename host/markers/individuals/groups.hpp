// Which detections of one instant show the same individual.
#pragma once

#include <deque>

#include "host/markers/individuals/camera_survey.hpp"

namespace recto::identity {

// An instant, with the evidence that each two of its detections are of one individual.
struct ScoredInstant {
  InstantRays seen;
  // Of each detection against those before it. NaN where there is no evidence either way.
  std::vector<float> scores;

  static std::size_t slot(std::size_t one, std::size_t other) {
    const auto [earlier, later] = std::minmax(one, other);
    return later * (later - 1) / 2 + earlier;
  }
};

[[nodiscard]] ScoredInstant score_instant(InstantRays seen, const Epipolars& epipolars,
                                          const CameraSurvey& survey);

// The instants to either side whose scores count too, for the tracklets that reach into them.
inline constexpr std::size_t grouping_reach = 8;

// The tracks that a detection's tracklet and label last belonged to, and the label if it is a name.
struct Precedent {
  int of_tracklet = nobody, of_label = nobody, name = nobody;
};

// Two or more detections, each of another camera.
using Group = std::vector<std::size_t>;

// Those with the greatest sum of scores that it can find, in the order of their first detections.
[[nodiscard]] std::vector<Group> group_detections(const std::deque<ScoredInstant>& window,
                                                  std::size_t now,
                                                  std::span<const Precedent> precedents);

}  // namespace recto::identity
