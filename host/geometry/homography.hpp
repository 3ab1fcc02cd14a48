// The homography between a measured plane and one photograph, with the lens known or absent.
// Plane: world units from the plane's own origin. Conventions are those of camera.hpp.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "host/geometry/blunders.hpp"

namespace recto {

struct HomographyFit {
  AdjustedCamera view;
  std::vector<Eigen::Vector2d> residuals_px;  // Predicted minus measured, in input order.
  int redundancy = 0;                         // At 0 the fit is exact and proves nothing.

  double rms_px() const { return std::sqrt(view.squared_error_px2 / residuals_px.size()); }
  double noise_px() const {
    return redundancy == 0 ? 0 : std::sqrt(view.squared_error_px2 / redundancy);
  }
  // Of the pixel at which that place is seen.
  Eigen::Matrix2d cofactor_at(const Eigen::Vector2d& on_plane) const {
    return view.predict({on_plane.x(), on_plane.y(), 0}).cofactor;
  }
};

// The normalised DLT (Hartley and Zisserman, ch. 4) of four or more matches, to the lens's
// normalised coordinates. Degenerate matches give a singular matrix, or one that is not finite.
[[nodiscard]] Eigen::Matrix3d linear_homography(std::span<const PlaneMatch> matches,
                                                const Lens<double>& lens = {});

// Minimises the error in the photo, starting from the DLT. Nothing where no view of a plane shows
// the matches; find_degeneracy() tells why.
[[nodiscard]] std::optional<HomographyFit> fit_homography(std::span<const PlaneMatch> matches,
                                                          const Lens<double>& lens = {});

// `freedom.noise_px` is the usual noise.
[[nodiscard]] Blunders find_blunders(std::span<const PlaneMatch> matches, const Lens<double>& lens,
                                     const LensFreedom& freedom);

// Hartley's normalisation of one side of the matches: centroid 0 and RMS radius 1.
[[nodiscard]] Eigen::Matrix3d unit_similarity(std::span<const PlaneMatch> matches,
                                              Eigen::Vector2d PlaneMatch::*side);

}  // namespace recto
