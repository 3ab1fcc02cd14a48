// A facade of known relief, in metres, and a scan of it. X runs along it and Z up, and it faces -Y.
#pragma once

#include <random>

#include "host/relief/relief_grid.hpp"

namespace recto {

// A wall with a portal 1.2 deep, a round column that stands free before it, and a sloping cornice.
struct ScannedFacade {
  static constexpr double width = 10, height = 5;

  [[nodiscard]] static double relief_at(double x, double z);
  [[nodiscard]] static Eigen::Vector3d point_at(double x, double z) {
    return {x, -relief_at(x, z), z};
  }
  [[nodiscard]] static ViewGrid image(double pixel_size);

  // Anywhere within a square of this side. The column's place has the wall behind it too.
  [[nodiscard]] Eigen::Vector3d scan_point(double left, double bottom, double side);

  double noise = 0.002, stray_share = 0.001;
  std::mt19937_64 random{1};
};

}  // namespace recto
