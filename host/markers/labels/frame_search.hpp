// Labels the points of one frame together, by a beam search that starts from the steadiest links.
// Distances are those of the points' pieces over all the time that they share.
#pragma once

#include "host/markers/labels/pieces.hpp"

namespace recto::labels {

struct FrameLabels {
  // Places among the pieces, with their labels. Those that a close rival solution lacks are left
  // out.
  std::vector<std::pair<int, int>> labels;
  float evidence = 0;
  int frame = 0, points = 0;
};

struct SearchSettings {
  int first_label = 0;  // It counts if no piece has a label yet.
  int beam_width = 100;
  std::span<const std::pair<int, int>> shunned;  // Labels that count for less, to find a rival.
};

// Pieces that have a label keep it.
[[nodiscard]] FrameLabels search_frame(const MarkerSet& set, std::span<const Piece> pieces,
                                       int frame, const SearchSettings& settings = {});

}  // namespace recto::labels
