#include "studio/sight.hpp"

namespace recto::studio {

Sight::Sight(const Camera& camera, const SurfaceMeshes& meshes, const Eigen::Vector3d& origin)
    : frame_(depth_frame(camera, origin, {-1e30, 1e30})),
      map_(frame_.width, frame_.height, {1, sizeof(float)}) {
  draw_depth_map(frame_, meshes, map_.view());
}

// A point may lie on a face, so it is judged against the farthest pixel around it.
bool Sight::shows(const Eigen::Vector3d& point) const {
  const Eigen::Vector4d mapped = frame_.map_from_local * (point - frame_.origin).homogeneous();
  const Eigen::Vector3d at = mapped.hnormalized();
  if (!(mapped.w() > 0 && at.x() >= 0 && at.y() >= 0 && at.x() <= frame_.width - 1 &&
        at.y() <= frame_.height - 1 && at.z() <= frame_.nearest && at.z() >= frame_.farthest)) {
    return false;
  }
  const int column = int(std::lround(at.x())), row = int(std::lround(at.y()));
  float farthest = INFINITY;
  for (int y = std::max(row - 1, 0); y <= std::min(row + 1, frame_.height - 1); ++y) {
    const auto* values = reinterpret_cast<const float*>(map_.view().row(y));
    for (int x = std::max(column - 1, 0); x <= std::min(column + 1, frame_.width - 1); ++x) {
      farthest = std::min(farthest, values[x]);
    }
  }
  return at.z() + 8 * frame_.pixel_per_w / mapped.w() >= farthest;
}

}  // namespace recto::studio
