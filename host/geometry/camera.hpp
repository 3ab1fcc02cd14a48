// A camera: lens and pose, shared by textures and triangulation.
//
// In the camera's frame x is to the right, y down and z forward. The centre of the top-left pixel
// is (0, 0), as in OpenCV.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <string>

#include "kernels/shared/lens.hpp"

namespace recto {

struct Camera {
  std::string name;
  int width_px = 0, height_px = 0;  // 0 where the file does not say.
  Lens<double> lens;
  // [R | t]. A bare projection matrix stands here too, with the default lens, so it gives pixels.
  Eigen::Matrix<double, 3, 4> camera_from_world = Eigen::Matrix<double, 3, 4>::Identity();
  bool has_lens = true;  // False for a bare projection matrix.
  bool has_pose = true;  // False for a file of lenses alone.
};

// Nothing for a point behind the camera or outside its image.
[[nodiscard]] std::optional<Eigen::Vector2d> pixel_in_image(const Camera& camera,
                                                            const Eigen::Vector3d& point);

}  // namespace recto
