// Improving a mapping from reference to photo with the patches of one level.
#pragma once

#include <optional>
#include <vector>

#include "host/detect/detail/patches.hpp"
#include "host/geometry/homography.hpp"

namespace recto {

struct PatchLevel {
  int level = 0;
  std::vector<Patch> patches;
};

struct PatchFit {
  HomographyFit homography;       // Of the matches that agree.
  double matched_share = 0;       // Of all the patches.
  double share_of_view = 0;       // Of the patches that lie in the photo.
  double correlation = 0;         // The median of the matches.
  double step_px = 1;             // The median size of a patch's pixel in the photo.
  std::vector<PlaneMatch> found;  // Also those that do not agree.

  const Camera& mapping() const { return homography.view.camera; }

  // The predicted RMS error at the worst of these points, if the patches' errors are independent.
  double sigma_px(std::span<const Eigen::Vector2d> points) const;

  // With what neighbouring patches have in common, which does not average out.
  struct Sigmas {
    double worst_px, surface_px;  // The second is the RMS over all that lies between the points.
  };
  Sigmas full_sigmas(std::span<const Eigen::Vector2d> points) const;
};

inline constexpr std::size_t least_patch_matches = 12;

// Nothing unless enough patches are found near where `start` puts them, and agree.
[[nodiscard]] std::optional<PatchFit> fit_patches(const PatchLevel& reference,
                                                  const Lens<double>& reference_lens,
                                                  const GreyPyramid& photo, const Camera& start);

}  // namespace recto
