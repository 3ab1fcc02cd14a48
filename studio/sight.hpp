// Which points a camera sees past the job's surfaces.
#pragma once

#include "host/io/image/image.hpp"
#include "host/surface/depth_map.hpp"

namespace recto::studio {

class Sight {
 public:
  // `origin` is that of depth_frame().
  Sight(const Camera& camera, const SurfaceMeshes& meshes, const Eigen::Vector3d& origin);

  [[nodiscard]] bool shows(const Eigen::Vector3d& point) const;

 private:
  DepthFrame frame_;
  Image map_;
};

}  // namespace recto::studio
