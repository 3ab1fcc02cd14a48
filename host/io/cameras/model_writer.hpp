// A COLMAP model: cameras, images and points. Conventions are recto's, and converted here.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "host/geometry/camera.hpp"

namespace recto {

struct ModelPoint {
  struct View {
    int camera;
    Eigen::Vector2d px;
  };
  Eigen::Vector3d position;
  std::array<std::uint8_t, 3> colour;
  std::vector<View> views;
};

inline constexpr std::array colmap_files{"cameras", "images", "points3D"};

// The contents of those, as .txt or as .bin. Only the second can hold a name with a space.
[[nodiscard]] std::array<std::string, 3> colmap_model(const std::vector<Camera>& cameras,
                                                      const std::vector<ModelPoint>& points,
                                                      bool is_binary);

// A binary PLY of doubles, with each point's colour and number of views.
[[nodiscard]] std::string points_as_ply(const std::vector<ModelPoint>& points,
                                        const std::string& units);

}  // namespace recto
