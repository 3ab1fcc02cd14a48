#include "host/relief/sweep/photo_depths.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>

namespace recto {

SurfacePoint ray_through(const SurfacePoint& base, const Eigen::Vector3d& eye) {
  constexpr double least_rise = 0.1;
  const Eigen::Vector3d to_eye = eye - base.position;
  return {base.position, to_eye / std::max(to_eye.dot(base.normal), least_rise * to_eye.norm())};
}

// By Newton's method, whose first step is exact on a plane.
std::optional<Eigen::Vector2d> place_on_ray(const ReliefGrid& grid, const Eigen::Vector3d& eye,
                                            const Eigen::Vector3d& located) {
  constexpr int most_steps = 6;
  constexpr double enough_cells = 0.3;
  Eigen::Vector2d place = located.head<2>();
  const Eigen::Vector3d point = grid.point_at(place.x(), place.y(), located.z()), ray = point - eye;
  for (int step = 0; step < most_steps; ++step) {
    const SurfacePoint base = grid.base_at(place.x(), place.y());
    if (!(ray.dot(base.normal) < 0)) break;
    const Eigen::Vector3d met =
        point + ray * (base.normal.dot(base.position - point) / ray.dot(base.normal));
    if (!grid.revolution()) return grid.locate(met).head<2>();
    const Eigen::Vector3d across = grid.base_at(place.x() + 1, place.y()).position - base.position,
                          down = grid.base_at(place.x(), place.y() + 1).position - base.position;
    const Eigen::Vector2d move(across.dot(met - base.position) / across.squaredNorm(),
                               down.dot(met - base.position) / down.squaredNorm());
    if (!move.allFinite()) break;
    place += move;
    if (move.norm() < enough_cells) return place;
  }
  return std::nullopt;
}

SurfacePoint lifted_point(const Relief& relief, int column, int row) {
  SurfacePoint point = relief.grid.base_at(column, row);
  point.position += relief.heights[relief.grid.index(column, row)] * point.normal;
  return point;
}

SurfacePoint PhotoDepths::point_at(int column, int row) const {
  const SurfacePoint base = relief.grid.base_at(column, row);
  const float height = relief.heights[relief.grid.index(column, row)];
  return {base.position + height * ray_through(base, photo->eye).normal, base.normal};
}

// At an outline, the cells around the ray's differ. Any of them may confirm a point, and it takes
// all to deny it.
Testimony PhotoDepths::of_point(const Eigen::Vector3d& point, float tolerance) const {
  const std::optional<Eigen::Vector2d> px = pixel_in_image(photo->camera, point);
  if (!px) return Testimony::unseen;
  if (photo->sky.covers(*px)) return Testimony::empty;
  const ReliefGrid& grid = relief.grid;
  const std::optional<Eigen::Vector2d> place = place_on_ray(grid, photo->eye, grid.locate(point));
  if (!place) return Testimony::unseen;
  if (!(place->minCoeff() >= 0 && place->x() < grid.width() - 1 && place->y() < grid.height() - 1))
    return Testimony::unknown;
  const SurfacePoint ray = ray_at(place->x(), place->y());
  const auto height = float((point - ray.position).dot(ray.normal) / ray.normal.squaredNorm());
  int before = 0, behind = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const ReliefSample own =
        relief.at(grid.index(int(place->x()) + corner % 2, int(place->y()) + corner / 2));
    if (own.basis != HeightBasis::measured) continue;
    if (std::abs(own.height - height) <= tolerance) return Testimony::confirmed;
    ++(own.height > height ? before : behind);
  }
  return behind == 4 ? Testimony::empty : before > behind ? Testimony::hidden : Testimony::unknown;
}

Rect window_of_photo(const SweepPhoto& photo, const ReliefGrid& grid, const HeightRange& range,
                     int step) {
  constexpr int places = 48, heights = 5;
  const Eigen::Array2d size(grid.width(), grid.height());
  Eigen::AlignedBox2d box;
  for (int i = 0; i < (places + 1) * (places + 1) * heights; ++i) {
    const int column = i % (places + 1), row = i / (places + 1) % (places + 1),
              level = i / (places + 1) / (places + 1);
    const Eigen::Vector3d located(size.x() * column / places, size.y() * row / places,
                                  range.lowest + range.depth() * level / (heights - 1));
    const auto place = place_on_ray(grid, photo.eye, located);
    if (place && photo.view_of(grid.base_at(place->x(), place->y()))) box.extend(*place);
  }
  if (box.isEmpty()) return {};
  const Eigen::Array2i low =
      ((box.min().array() - size / places).max(-size) / step).floor().cast<int>() * step;
  const Eigen::Array2i high = (box.max().array() + size / places).min(2 * size).cast<int>();
  return {low.x(), low.y(), high.x() - low.x(), high.y() - low.y()};
}

}  // namespace recto
