// The epipolar geometry of two cameras from a waved wand, whose dots may be wrong or unlabelled.
#pragma once

#include <optional>
#include <vector>

#include "host/calibration/rig_fit.hpp"

namespace recto::calibration {

// Fewer frames than this can agree by chance.
inline constexpr int least_shared_frames = 10;

struct EpipolarFit {
  std::array<int, 2> cameras{};
  // second' * fundamental * first = 0, in the normalised coordinates of the lenses as they were.
  Eigen::Matrix3d fundamental;
  std::vector<int> frames;          // The sample that was tried.
  std::vector<Placement> agreeing;  // Their frames and dots, without a pose yet.
  // By how much the dots miss the best homography, over their spread. It is near 0 for a wand that
  // kept to one plane, and for cameras that stand together.
  double parallax = 0;
};

// Random samples of four wands for the eight-point algorithm, the same on every run.
[[nodiscard]] std::optional<EpipolarFit> fit_epipolar(const Recording& recording,
                                                      std::span<const Camera> cameras,
                                                      std::array<int, 2> pair);

}  // namespace recto::calibration
