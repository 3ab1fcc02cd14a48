#include "host/markers/timing/point_misses.hpp"

#include <algorithm>

#include "kernels/shared/triangulation_views.hpp"

namespace recto {
namespace {

struct PlacedRay {
  const RigCamera* camera;
  ViewRay ray;

  double squared_miss_px(const Vec3<double>& point) const {
    const Vec3<double> seen = in_camera(*camera, point);
    return (std::pow(seen.x / seen.z - ray.u, 2) + std::pow(seen.y / seen.z - ray.v, 2)) /
           ray.pixel_area;
  }
};

Vec3<double> meeting_of(std::span<const PlacedRay> views) {
  NormalEquations<double> sums;
  for (const auto& [camera, ray] : views) {
    ray_planes<double>(*camera, ray.u, ray.v).add_to(sums, std::pow(camera->equation_scale, 2));
  }
  return sums.solve();
}

double rms_miss_px(std::span<const PlacedRay> views) {
  const Vec3<double> point = meeting_of(views);
  double squares_px = 0;
  for (const PlacedRay& view : views) squares_px += view.squared_miss_px(point);
  return std::sqrt(squares_px / double(views.size()));
}

std::vector<MovingRay> rays_at_time(CameraFilm& film, std::int64_t time) {
  const double place = film.clock().tick_at(double(time));
  const auto part = float(place - std::round(place));
  std::vector<MovingRay> rays = film.rays_at(std::llround(place));
  std::erase_if(rays, [](const MovingRay& ray) { return !ray.is_followed; });
  for (MovingRay& ray : rays) {
    const Eigen::Vector2f moved = part * (ray.velocity + part / 2 * ray.acceleration);
    ray.u += moved.x(), ray.v += moved.y();
  }
  return rays;
}

// The seed with the dot nearest to its line in the next camera, and in any camera after that with
// the dot nearest to their point. Fewer where a camera has none of its marker.
std::vector<PlacedRay> views_of_seed(std::span<const CameraFilm> films,
                                     std::span<const std::vector<MovingRay>> rays,
                                     std::size_t first, const MovingRay& seed) {
  constexpr std::size_t most_views = 4;
  std::vector<PlacedRay> views;
  views.reserve(most_views);
  views.push_back({&films[first].rig_camera(), seed});
  for (std::size_t apart = 1; apart < films.size() && views.size() < most_views; ++apart) {
    const std::size_t other = (first + apart) % films.size();
    const std::span<const MovingRay> namesakes = namesakes_of(seed, rays[other]);
    if (namesakes.empty()) continue;
    const RigCamera* camera = &films[other].rig_camera();
    if (views.size() == 1) {
      const LineOfRay line(films[first].fundamental_to(films[other]), seed,
                           namesakes[0].pixel_area);
      const auto miss_px = [&](const MovingRay& ray) { return std::abs(line.miss_px(ray)); };
      views.push_back({camera, *std::ranges::min_element(namesakes, {}, miss_px)});
    } else {
      const auto miss_px = [&, point = meeting_of(views)](const MovingRay& ray) {
        return PlacedRay{camera, ray}.squared_miss_px(point);
      };
      views.push_back({camera, *std::ranges::min_element(namesakes, {}, miss_px)});
    }
  }
  return views;
}

}  // namespace

double log_miss_of_points(std::span<CameraFilm> films, std::span<const std::int64_t> times) {
  constexpr double floor_px = 0.1;
  // Further off, an unlabelled dot has a wrong partner.
  const double farthest_px = films[0].footage().is_labelled ? HUGE_VAL : 5;
  double sum = 0, count = 0;
  for (std::size_t turn = 0; const std::int64_t time : times) {
    std::vector<std::vector<MovingRay>> rays;
    for (CameraFilm& film : films) rays.push_back(rays_at_time(film, time));
    const std::size_t first = turn++ % films.size();
    for (const MovingRay& seed : fastest_of(rays[first])) {
      const std::vector<PlacedRay> views = views_of_seed(films, rays, first, seed);
      if (views.size() < 2) continue;
      const double miss_px = rms_miss_px(views);
      if (std::isfinite(miss_px))
        sum += std::log(std::min(miss_px, farthest_px) + floor_px), ++count;
    }
  }
  return sum / count;
}

}  // namespace recto
