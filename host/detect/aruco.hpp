// Finding ArUco markers and AprilTags. The centre of the top-left pixel is (0, 0).
#pragma once

#include <Eigen/Core>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/shared/pixels.hpp"

namespace recto {

struct ArucoMarker {
  int id = 0;
  Eigen::Vector2d centre;                  // Where the diagonals cross.
  std::array<Eigen::Vector2d, 4> corners;  // Clockwise from the top left as printed.
};

// Throws Error, with the nearest name, unless this is one of OpenCV's, such as "4X4_50" and
// "APRILTAG_36H11". Any letter case will do, with or without "DICT_" in front.
void check_aruco_dictionary(std::string_view dictionary);

// The markers in view, in order of id. With `wanted` ids only those are returned, the search stops
// once all are found, which is much faster in a large photo, and one that is seen twice is an
// Error.
[[nodiscard]] std::vector<ArucoMarker> find_aruco_markers(ImageView photo,
                                                          std::string_view dictionary,
                                                          std::span<const int> wanted = {});

// From coarse to fine, until every wanted id is found. An id may come more than once.
class GreyPyramid;
[[nodiscard]] std::vector<ArucoMarker> search_aruco_markers(const GreyPyramid& photo,
                                                            std::string_view dictionary,
                                                            std::span<const int> wanted);

}  // namespace recto
