#include "examples/shots.hpp"

#include <fmt/core.h>

#include "host/base/file.hpp"
#include "host/io/image/image_writer.hpp"

namespace recto {

Eigen::Isometry3d Shot::camera_from_site() const {
  const Eigen::Vector3d forward = (aim - position).normalized();
  const Eigen::Vector3d right = forward.cross(Eigen::Vector3d::UnitZ()).normalized();
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  pose.linear() << right.transpose(), forward.cross(right).transpose(), forward.transpose();
  return pose * Eigen::Translation3d(-position);
}

Eigen::Vector2d Shot::pixel_showing(const Eigen::Vector3d& point) const {
  const Eigen::Vector3d seen = camera_from_site() * point;
  const auto pixel = to_pixel(camera.lens, seen.x() / seen.z(), seen.y() / seen.z());
  return {pixel.x, pixel.y};
}

Image photograph(const Shot& shot, const Scenery& scenery) {
  const Eigen::Matrix3d site_from_camera = shot.camera_from_site().linear().transpose();
  return paint(shot.camera.width, shot.camera.height, 2, [&](double x_px, double y_px) -> Rgb {
    const auto ideal = from_pixel(shot.camera.lens, x_px, y_px);
    return shot.exposure *
           scenery(shot.position, site_from_camera * Eigen::Vector3d(ideal.u, ideal.v, 1));
  });
}

void write_photograph(const std::filesystem::path& folder, const Shot& shot, const Scenery& scenery,
                      const Capture& capture) {
  create_folder(folder);
  write_image(folder / shot.name, photograph(shot, scenery).view(),
              {.file_format = ImageFormat::jpeg, .quality = 85, .capture = capture});
}

std::string point_row(const std::string& id, const Eigen::Vector3d& at) {
  return fmt::format("{},{:.4f},{:.4f},{:.4f}\n", id, at.x(), at.y(), at.z());
}

std::string mark_row(const Shot& shot, const std::string& id, const Eigen::Vector3d& point,
                     int index, int seed) {
  constexpr double error_px = 0.3;
  const Eigen::Vector2d px = shot.pixel_showing(point);
  if (px.minCoeff() < 0 || px.x() > shot.camera.width - 1 || px.y() > shot.camera.height - 1) {
    return "";
  }
  return fmt::format("{},{},{:.2f},{:.2f}\n", shot.name, id,
                     px.x() + error_px * cell_noise(index, 0, seed),
                     px.y() + error_px * cell_noise(index, 1, seed));
}

Json true_camera(const Shot& shot, const Eigen::Isometry3d& world_from_site) {
  const Eigen::Isometry3d pose = shot.camera_from_site() * world_from_site.inverse();
  const auto row = [&](int i) { return Json::array({pose(i, 0), pose(i, 1), pose(i, 2)}); };
  const auto& [width, height, lens] = shot.camera;
  return {{"width", width},
          {"height", height},
          {"fx", lens.fx},
          {"fy", lens.fy},
          {"cx", lens.cx},
          {"cy", lens.cy},
          {"k1", lens.k1},
          {"k2", lens.k2},
          {"p1", 0},
          {"p2", 0},
          {"k3", 0},
          {"R", {row(0), row(1), row(2)}},
          {"t", {pose(0, 3), pose(1, 3), pose(2, 3)}}};
}

}  // namespace recto
