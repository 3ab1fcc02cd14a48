#include "host/markers/timing/point_misses.hpp"

#include "kernels/shared/triangulation_views.hpp"

namespace recto {

double log_miss_of_points(std::span<CameraFilm> films, std::span<const std::int64_t> times) {
  constexpr double floor_px = 0.1;
  double sum = 0, count = 0;
  for (const std::int64_t time : times) {
    std::map<std::uint32_t, std::vector<std::pair<const RigCamera*, ViewRay>>> points;
    for (CameraFilm& film : films) {
      const double place = film.clock().tick_at(double(time));
      const auto part = float(place - std::round(place));
      for (MovingRay ray : film.rays_at(std::llround(place))) {
        const Eigen::Vector2f moved = part * (ray.velocity + part / 2 * ray.acceleration);
        ray.u += moved.x(), ray.v += moved.y();
        if (ray.is_followed) points[ray.marker].emplace_back(&film.rig_camera(), ray);
      }
    }
    for (const auto& [marker, views] : points) {
      if (views.size() < 2) continue;
      NormalEquations<double> sums;
      for (const auto& [camera, ray] : views) {
        ray_planes<double>(*camera, ray.u, ray.v)
            .add_to(sums, camera->equation_scale * camera->equation_scale);
      }
      const Vec3<double> position = sums.solve();
      double squares_px = 0;
      for (const auto& [camera, ray] : views) {
        const Vec3<double> seen = in_camera(*camera, position);
        squares_px +=
            (std::pow(seen.x / seen.z - ray.u, 2) + std::pow(seen.y / seen.z - ray.v, 2)) /
            ray.pixel_area;
      }
      if (std::isfinite(squares_px))
        sum += std::log(std::sqrt(squares_px / double(views.size())) + floor_px), ++count;
    }
  }
  return sum / count;
}

}  // namespace recto
