// The page counts pixels from the picture's corner, and a FinishedImage from its first centre.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cmath>

namespace recto::studio {

using PagePixel = std::array<double, 2>;

// To a thousandth, which keeps answers short and lets a corner be known again.
inline PagePixel to_page(const Eigen::Vector2d& px) {
  return {std::round(1000 * px.x() + 500) / 1000, std::round(1000 * px.y() + 500) / 1000};
}

inline Eigen::Vector2d from_page(const PagePixel& at) { return {at[0] - 0.5, at[1] - 0.5}; }

}  // namespace recto::studio
