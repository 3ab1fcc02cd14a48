// The one blunder test: finding the marks of a photo that are mistakes and not noise.
//
// Small sets of marks that agree are grown mark by mark. Marks are left out only where that lowers
// the error by more than chance could, given how many sets there were to choose from. An unknown
// lens is free to bend in every trial, so that distortion is not taken for a mistake.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "host/geometry/adjustment.hpp"

namespace recto {

// All indices are into the matches, in rising order.
struct Blunders {
  std::vector<int> left_out;
  // There is a mistake among these, but the marks are too few to tell where. They stay in.
  std::vector<int> suspects;
  bool exchanged = false;  // The marks fit once two of those named change places.
  double noise_px = 0;     // Per coordinate, of the marks that stay; infinite if they fit no view.
};

// What careful marking achieves per coordinate, in a photo of this size.
[[nodiscard]] double usual_noise_px(int width_px, int height_px);

// How marks give a photo's camera: a homography, or a pose in space.
struct PhotoModel {
  using Marks = std::span<const SpaceMatch>;

  int unknowns = 0;     // Beside those that a prior holds.
  int sample_size = 0;  // Of `solve`.
  int fewest_marks = 0;
  // A few marks may agree far better by luck, so this counts as evidence too, and no error within
  // four times it is a blunder.
  double usual_noise_px = 1;
  std::function<std::vector<Camera>(Marks sample)> solve;  // In closed form.
  std::function<std::optional<Fit>(Marks)> fit;            // Nothing where they fix no camera.
};

[[nodiscard]] Blunders find_blunders(std::span<const SpaceMatch> matches, const PhotoModel& model);

}  // namespace recto
