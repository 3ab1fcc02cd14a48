// Names tracks after the markers of a set. docs/labels.md describes the method.
#pragma once

#include "host/markers/labels/pieces.hpp"

namespace recto::labels {

struct Labelling {
  std::vector<Piece> pieces;
  bool is_worn_differently = false;  // See MarkerSet::loosened().
};

// Cuts the tracks into pieces, and labels those that leave no doubt. No two of one label share a
// frame. A track that comes with a label is thought to start as that marker.
[[nodiscard]] Labelling label_tracks(const MarkerSet& set, std::span<const Piece> tracks,
                                     int frames);

}  // namespace recto::labels
