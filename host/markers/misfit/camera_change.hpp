// What happened to cameras whose views fit under another calibration: a crop, a resizing or a move.
#pragma once

#include <optional>

#include "host/markers/misfit/free_geometry.hpp"

namespace recto {

struct MatchedPair {
  int first, second;
  ViewPair views;
  FreeGeometry geometry;

  bool holds(int camera) const { return camera == first || camera == second; }
};

struct LayoutChange {
  std::vector<int> cameras;
  std::vector<VideoLayout> layouts;  // One for each.
  bool is_determined = false;        // Whether the views fix the crops' corners or the scales.
  double given_px = 0, mended_px = 0;
};

// How far one of the two images must at least be shifted to explain most of the residuals. 0 if no
// shift does.
[[nodiscard]] double least_shift_px(const MatchedPair& pair);

// Tries each list of cameras, the short ones first. Nothing unless new layouts for one of them make
// the `pairs` fit about as well as any calibration could, and better than turning those cameras
// does.
[[nodiscard]] std::optional<LayoutChange> find_layout_change(
    std::span<const MatchedPair> pairs, std::span<const std::vector<int>> camera_lists);

}  // namespace recto
