#include "host/geometry/camera.hpp"

#include <Eigen/LU>
#include <cmath>

#include "host/base/fingerprint.hpp"

namespace recto {

PhotoPoint project(const Lens<double>& lens, const Pose& camera_from_world,
                   const Eigen::Vector3d& point) {
  const Eigen::Vector3d seen = transformed(camera_from_world, point);
  const double u = seen.x() / seen.z(), v = seen.y() / seen.z();
  const MappedPoint<double> at = to_pixel(lens, u, v);
  PhotoPoint result{.px = {at.x, at.y},
                    .normalised = {u, v},
                    .in_front = seen.z() > 0,
                    .unfolded = at.valid && at.x_by_u * at.y_by_v > at.x_by_v * at.y_by_u};
  result.px_by_seen << at.x_by_u, at.x_by_v, -at.x_by_u * u - at.x_by_v * v, at.y_by_u, at.y_by_v,
      -at.y_by_u * u - at.y_by_v * v;
  result.px_by_seen *= 1 / seen.z();
  result.px_by_plane.noalias() = result.px_by_seen * camera_from_world.leftCols<2>();
  return result;
}

Eigen::Matrix3d Camera::camera_from_plane() const {
  Eigen::Matrix3d matrix = camera_from_world.leftCols<3>();
  matrix.col(2) = camera_from_world.col(3);
  return matrix;
}

PhotoPoint Camera::project(const Eigen::Vector2d& on_plane) const {
  return recto::project(lens, camera_from_world, {on_plane.x(), on_plane.y(), 0});
}

std::optional<Eigen::Vector2d> Camera::back_project(const Eigen::Vector2d& px) const {
  const Undistorted<double> ideal = from_pixel(lens, px.x(), px.y());
  const Eigen::Vector3d point =
      camera_from_plane().inverse() * Eigen::Vector3d(ideal.u, ideal.v, 1);
  if (!ideal.converged || !(point.z() > 0)) return std::nullopt;
  return Eigen::Vector2d(point.x() / point.z(), point.y() / point.z());
}

// v runs up and y down, so a true view reverses the orientation.
bool Camera::shows_front() const { return camera_from_plane().determinant() < 0; }

Camera homography_camera(const Eigen::Matrix3d& camera_from_plane, const Lens<double>& lens) {
  Camera camera{.lens = lens,
                .camera_from_world = make_pose(camera_from_plane, camera_from_plane.col(2)),
                .is_homography = true};
  camera.camera_from_world.col(2).setZero();
  return camera;
}

std::optional<Eigen::Vector2d> pixel_of(const Camera& camera, const Eigen::Vector3d& point) {
  const Eigen::Vector3d seen = transformed(camera.camera_from_world, point);
  const MappedPoint<double> px = to_pixel(camera.lens, seen.x() / seen.z(), seen.y() / seen.z());
  if (!(seen.z() > 0 && px.valid)) return std::nullopt;
  return Eigen::Vector2d(px.x, px.y);
}

std::optional<Eigen::Vector2d> pixel_in_image(const Camera& camera, const Eigen::Vector3d& point) {
  std::optional<Eigen::Vector2d> px = pixel_of(camera, point);
  const bool is_inside = px && px->x() >= 0 && px->x() <= camera.width_px - 1 && px->y() >= 0 &&
                         px->y() <= camera.height_px - 1;
  return is_inside ? px : std::nullopt;
}

Eigen::Vector2d residual_px(const Camera& camera, const Eigen::Vector3d& point,
                            const Eigen::Vector2d& px) {
  const Eigen::Vector3d seen = transformed(camera.camera_from_world, point);
  const MappedPoint<double> at = to_pixel(camera.lens, seen.x() / seen.z(), seen.y() / seen.z());
  if (!(seen.z() > 0 && std::isfinite(at.x + at.y))) return {INFINITY, INFINITY};
  return {at.x - px.x(), at.y - px.y()};
}

Eigen::Vector3d ray_of(const Lens<double>& lens, const Eigen::Vector2d& px) {
  const Undistorted<double> ideal = from_pixel(lens, px.x(), px.y());
  if (std::isfinite(ideal.u + ideal.v)) return {ideal.u, ideal.v, 1};
  return {(px.x() - lens.cx) / lens.fx, (px.y() - lens.cy) / lens.fy, 1};
}

Eigen::Matrix3d camera_matrix(const Lens<double>& lens) {
  return Eigen::Matrix3d{{lens.fx, lens.skew, lens.cx}, {0, lens.fy, lens.cy}, {0, 0, 1}};
}

Eigen::Vector3d centre_of(const Camera& camera) {
  const Eigen::Matrix3d turn = camera.camera_from_world.leftCols<3>();
  return -(turn.inverse() * camera.camera_from_world.col(3));
}

double diagonal_px(const Camera& camera) {
  // Some lens files lack the image's size, but the principal point is near its middle.
  return camera.width_px > 0 ? std::hypot(camera.width_px, camera.height_px)
                             : 2 * std::hypot(camera.lens.cx, camera.lens.cy);
}

void add_to(Fingerprint& hash, const Lens<double>& lens) {
  hash.add_all(lens.fx, lens.fy, lens.cx, lens.cy, lens.skew, lens.k1, lens.k2, lens.p1, lens.p2,
               lens.k3, lens.k4, lens.k5, lens.k6, lens.fisheye);
}

void add_to(Fingerprint& hash, const Camera& camera) {
  add_to(hash.add_all(camera.name, camera.width_px, camera.height_px), camera.lens);
  for (int i = 0; i < 12; ++i) hash.add(camera.camera_from_world(i));
}

}  // namespace recto
