// Orienting photographs from the marks of points that are spread in space.
// Pixels are in the stored grid; cameras are as in camera.hpp.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/geometry/lens_estimation.hpp"

namespace recto {

struct Resection {
  std::optional<Camera> camera;  // With a lens and a pose, but no name.
  // Why there is none, for an Error. The problem reads on from "cannot be oriented: ".
  std::string problem, remedy;

  LensModel model = LensModel::none;
  int photos_sharing_lens = 1;
  bool mirrored = false;      // The photo or the survey is a mirror image, and so is the rotation.
  std::vector<int> left_out;  // Blunders, as rising indices into the matches.
  std::vector<Eigen::Vector2d> residuals_px;  // Predicted minus measured, of all the matches.
  double rms_px = 0;                          // Of those that were not left out.
  bool fits_poorly = false;  // Far worse than careful marks do, with no blunder to blame.
};

// From four or more marks, coplanar or not.
[[nodiscard]] Resection resect_with_known_lens(std::span<const SpaceMatch> matches,
                                               const Lens<double>& lens, int width_px,
                                               int height_px);

// For photos that are thought to come from one camera at one zoom; one result for each. A photo
// needs six marks spread in depth, or four if others have fixed the lens. One that plainly has
// another lens than the rest gets its own.
[[nodiscard]] std::vector<Resection> resect_with_unknown_lens(
    std::span<const std::vector<SpaceMatch>> photos, int width_px, int height_px,
    LensPolicy policy);

}  // namespace recto
