// Whether two cameras' views fit each other under some other calibration. They do after a crop, a
// turn, an exchange or a knock, and not where they show other moments or other animals.
#pragma once

#include "host/markers/misfit/view_pair.hpp"

namespace recto {

// Typical residuals, each of views that did not help to find what was undone. NaN where too few.
struct FreeGeometry {
  double given_px = NAN;
  double steady_px = NAN;  // Less one constant.
  double free_px = NAN;    // With a fundamental matrix that is fitted to the views.
  double gain = 1;         // How many times better the better of those fits.
  std::vector<RayMatch> matches;
  Eigen::Matrix3d fundamental = Eigen::Matrix3d::Zero();  // The last that was fitted.

  double least_px() const { return std::fmin(steady_px, free_px); }
};

// From the anchors `first` up to `past`.
[[nodiscard]] FreeGeometry fit_free_geometry(const ViewPair& pair, std::size_t first,
                                             std::size_t past);

// Sorts matches into groups that err independently: by marker, since a keypoint's bias outlasts
// many frames, or by time where there are too few markers.
[[nodiscard]] std::vector<int> folds_of(std::span<const RayMatch> matches, int folds);

// The typical residual, from one residual for each match. NaN stands for none.
[[nodiscard]] double typical_of_matches(std::span<const RayMatch> matches,
                                        std::span<const double> residuals_px);

}  // namespace recto
