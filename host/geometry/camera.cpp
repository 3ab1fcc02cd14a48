#include "host/geometry/camera.hpp"

namespace recto {

std::optional<Eigen::Vector2d> pixel_in_image(const Camera& camera, const Eigen::Vector3d& point) {
  const Eigen::Vector3d seen =
      camera.camera_from_world.leftCols<3>() * point + camera.camera_from_world.col(3);
  const MappedPoint<double> pixel = to_pixel(camera.lens, seen.x() / seen.z(), seen.y() / seen.z());
  const bool is_inside = pixel.x >= 0 && pixel.x <= camera.width_px - 1 && pixel.y >= 0 &&
                         pixel.y <= camera.height_px - 1;
  if (seen.z() <= 0 || !pixel.valid || !is_inside) return std::nullopt;
  return Eigen::Vector2d(pixel.x, pixel.y);
}

}  // namespace recto
