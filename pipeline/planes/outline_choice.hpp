// Which of the outlines in a photo is the rectangle whose size the job gives.
#pragma once

#include <Eigen/Core>
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "host/geometry/line_rectification.hpp"
#include "kernels/shared/pixels.hpp"

namespace recto {

using OutlineCorners = std::array<Eigen::Vector2d, 4>;  // Clockwise from the rectangle's top left.

struct ChosenOutline {
  OutlineCorners corners;
  std::vector<std::string> warnings;
};

// `solve` brings four corners to the job's size. Throws Error if no outline can be the rectangle.
[[nodiscard]] ChosenOutline choose_outline(
    ImageView upright, const std::function<LineRectification(const OutlineCorners&)>& solve);

}  // namespace recto
