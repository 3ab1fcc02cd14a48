// Fitted cameras to first order, as reliability.hpp takes them.
#pragma once

#include <optional>

#include "host/geometry/plane_fitting.hpp"
#include "host/geometry/reliability.hpp"
#include "host/geometry/resection.hpp"

namespace recto {

struct LinearHomography {
  const AdjustedCamera& view;
  int width_px, height_px;

  [[nodiscard]] LinearMark mark(const PlaneMatch& match) const;
  [[nodiscard]] FitProbe probe(const Eigen::Vector2d& on_plane) const;
};

// `fit` has a homography, of the matches that it did not leave out.
[[nodiscard]] LinearFit linear_fit(const PlaneFit& fit, std::span<const PlaneMatch> control,
                                   std::span<const PlaneMatch> checks, int width_px, int height_px);

// These give nothing for a point that the camera cannot see.
struct LinearCamera {
  const Camera& camera;  // With its size.
  LensModel model;

  [[nodiscard]] std::optional<LinearMark> mark(const SpaceMatch& match) const;
  // Its errors are measured across the ray.
  [[nodiscard]] std::optional<FitProbe> probe(const Eigen::Vector3d& point) const;
};

// `fit` has a camera. What other photos know of its lens is left for the caller to add.
[[nodiscard]] LinearFit linear_fit(const Resection& fit, std::span<const SpaceMatch> control,
                                   std::span<const SpaceMatch> checks);

// A check mark beyond this is reported for itself, and tests nothing.
[[nodiscard]] double far_check_px(double noise_px, double usual_px);

}  // namespace recto
