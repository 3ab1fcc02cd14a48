// The codes of OpenCV's marker dictionaries.
#pragma once

#include <Eigen/Core>
#include <string_view>

namespace recto {

// A row for each of the dictionary's first markers: its bits row by row, with 1 for white.
[[nodiscard]] Eigen::MatrixXf aruco_bits(std::string_view dictionary, int count);

}  // namespace recto
