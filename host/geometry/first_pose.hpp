// Closed forms that give a camera to start from. For a mirror image, the rotation is a reflection.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "host/geometry/match.hpp"

namespace recto {

// The 11-parameter DLT (Abdel-Aziz and Karara, 1971) of six or more matches, normalised, and split
// into a pose and a lens without distortion. Coplanar points give nonsense.
[[nodiscard]] Camera linear_camera(std::span<const SpaceMatch> matches);

// Candidates among which are all the cameras that show the first three matches exactly (Grunert,
// 1841).
[[nodiscard]] std::vector<Camera> three_point_cameras(std::span<const SpaceMatch> matches,
                                                      const Lens<double>& lens, bool mirrored);

[[nodiscard]] bool is_mirrored(const Camera& camera);

// The matches' points about their centroid, one a row.
[[nodiscard]] Eigen::MatrixXd centred_points(std::span<const SpaceMatch> matches);

}  // namespace recto
