// What a first look through each camera's video shows of a board, and what follows from that.
#pragma once

#include <span>
#include <vector>

#include "host/detect/boards/board_search.hpp"

namespace recto::calibration {

struct Glimpse {
  double time_s = 0;
  const FoundBoard* board = nullptr;  // It has no corners if it was not found.

  bool shows_board() const { return !board->corners.empty(); }
};

struct ScoutedVideo {
  Eigen::Vector2d size_px;
  std::vector<Glimpse> glimpses;  // In the order of their times.
};

// The mean of a board's corners in the image.
[[nodiscard]] Eigen::Vector2d middle_px(const FoundBoard& board);

// For each video, what to add to its times so that all show the same moments, to about `step_s`.
// It is 0 unless the board's motion speaks clearly for another, and then the first
// video's is. `is_symmetrical` tells that the
// board's two ends look the same.
[[nodiscard]] std::vector<double> rough_offsets_s(std::span<const ScoutedVideo> videos,
                                                  bool is_symmetrical, double step_s);

// At most so many moments, in order, at which the board is sharp and adds most to what each camera
// and each pair of cameras has seen. The videos' times include their offsets.
[[nodiscard]] std::vector<double> choose_moments_s(std::span<const ScoutedVideo> videos, int count,
                                                   double least_apart_s);

}  // namespace recto::calibration
