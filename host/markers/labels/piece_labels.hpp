// Judges each piece over its whole life, against the pieces that have labels.
#pragma once

#include "host/markers/labels/pieces.hpp"

namespace recto::labels {

struct Relabelling {
  int changes = 0;
  float evidence = 0;  // Summed over the frames of the pieces.
};

// Gives every piece its best label afresh, or none if that is weak or has a close rival. The roster
// holds the labels before and after.
Relabelling relabel(const MarkerSet& set, std::span<Piece> pieces, Roster& roster);

// The pieces again, but cut wherever one leaves its neighbours. Those stretches have no label.
[[nodiscard]] std::vector<Piece> cut_at_misfits(const MarkerSet& set, std::span<const Piece> pieces,
                                                const Roster& roster);

}  // namespace recto::labels
