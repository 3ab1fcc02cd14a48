// The epipolar geometry of two cameras from a waved wand, whose dots may be wrong or unlabelled.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "host/calibration/rig_fit.hpp"

namespace recto::calibration {

// Fewer frames than this can agree by chance. Two background points count as one.
inline constexpr int least_shared_frames = 6;
// Only wands give the scale.
inline constexpr int least_shared_wands = 2;
// With so many, two cameras need no help from the background or from other cameras.
inline constexpr int ample_shared_frames = 30;

// Among more frames, more agree by chance.
[[nodiscard]] inline std::size_t least_agreeing_frames(std::size_t frames) {
  return std::clamp<std::size_t>(3 * frames / 4, least_shared_frames, 10);
}

struct EpipolarFit {
  std::array<int, 2> cameras{};
  // second' * fundamental * first = 0, in the normalised coordinates of the lenses as they were.
  Eigen::Matrix3d fundamental;
  std::vector<int> frames;                          // The sample that was tried.
  std::vector<Placement> agreeing;                  // Their frames and dots, without a pose yet.
  std::vector<std::array<Dot, 2>> agreeing_points;  // Of the background.
  // By how much the dots miss the best homography, over their spread. It is near 0 for a wand that
  // kept to one plane, and for cameras that stand together.
  double parallax = 0;
};

// Random samples of four wands for the eight-point algorithm, the same on every run.
[[nodiscard]] std::optional<EpipolarFit> fit_epipolar(const Recording& recording,
                                                      std::span<const Camera> cameras,
                                                      std::array<int, 2> pair);

}  // namespace recto::calibration
