// The first labels of a take, from searches in a few frames that know nothing of each other.
#pragma once

#include "host/markers/labels/pieces.hpp"

namespace recto::labels {

// Places among the pieces with their labels, the best supported first.
using Reading = std::vector<std::pair<int, int>>;

struct KeyReadings {
  bool is_worn_differently = false;  // They are then of MarkerSet::loosened().
  // None if the set is not to be found. Several contradict each other, perhaps left for right.
  std::vector<Reading> readings;
};

[[nodiscard]] KeyReadings read_key_frames(const MarkerSet& set, std::span<const Piece> pieces,
                                          int frames);

}  // namespace recto::labels
