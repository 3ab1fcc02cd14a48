// The test of every mark and every surveyed point against all the rest (Baarda's data snooping).
#pragma once

#include <vector>

#include "host/block/quality.hpp"

namespace recto {

inline constexpr double blunder_statistic = 25;  // Five sigmas.

// The test of one mark, or of one control point's coordinates.
struct BlockSuspect {
  int track = 0, photo = -1;
  double statistic = 0;  // By how much the cost would fall without it.
  double square = 0, redundancy = 0;
  bool could_be_blunder = true;
  double least_statistic = blunder_statistic;

  bool is_blunder() const { return could_be_blunder && statistic > least_statistic; }
};

struct BlockSuspects {
  std::vector<BlockSuspect> marks, points;

  [[nodiscard]] std::vector<BlockSuspect> worst_first() const;
};

[[nodiscard]] BlockSuspects test_marks_and_points(const Network& network, const WholeBlock& whole,
                                                  const Precision& precision);

// Their noise over their sigmas. It is 1 unless the residuals plainly show another.
[[nodiscard]] double noise_factor(const std::vector<BlockSuspect>& suspects, bool may_shrink);

}  // namespace recto
