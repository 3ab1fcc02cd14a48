// Painting generated photographs.
#pragma once

#include <Eigen/Core>
#include <functional>

#include "host/io/image/image.hpp"

namespace recto {

using Rgb = Eigen::Array3f;  // From 0 to 255.

// From -1 to 1, and the same for the same cell on every platform.
[[nodiscard]] float cell_noise(int x, int y, int seed);

// cell_noise(), blended smoothly between whole positions.
[[nodiscard]] float smooth_noise(double x, double y, int seed);

// Each pixel is the mean of `samples` x `samples` positions spread over it.
[[nodiscard]] Image paint(int width, int height, int samples,
                          const std::function<Rgb(double x_px, double y_px)>& colour_at);

}  // namespace recto
