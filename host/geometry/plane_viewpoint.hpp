// Where a photo was taken from, as far as its homography to one plane tells.
#pragma once

#include "host/geometry/camera.hpp"

namespace recto {

// The camera's u and v on the plane, and its distance from the plane, which is positive. It assumes
// square pixels and a principal point in the middle. An oblique view reveals its focal length. One
// that is square on does not, so there the distance follows the prior, while u and v still hold.
[[nodiscard]] Eigen::Vector3d viewpoint_over_plane(const Camera& camera, int width_px,
                                                   int height_px,
                                                   std::optional<double> prior_focal_px = {});

}  // namespace recto
