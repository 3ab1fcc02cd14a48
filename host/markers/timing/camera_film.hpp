// A camera's dots as moving rays, read on demand and kept in bounded memory.
#pragma once

#include <Eigen/Core>
#include <map>

#include "host/markers/misfit/view_pair.hpp"
#include "host/markers/timing/camera_clock.hpp"
#include "host/markers/timing/dot_path.hpp"

namespace recto {

// Its derivatives are of (u, v), by the tick.
struct MovingRay : ViewRay {
  Eigen::Vector2f velocity{0, 0}, acceleration{0, 0};
  // From dots on both sides alike, so that it shares no noise with the ray. 0 if there are none.
  Eigen::Vector2f mean_velocity{0, 0};
  float jitter_px = NAN;  // From the fourth difference of its path.
  bool is_followed = false;

  Eigen::Vector3d direction() const { return {u, v, 1}; }
  float squared_speed_px() const { return mean_velocity.squaredNorm() / pixel_area; }
};

class CameraFilm {
 public:
  CameraFilm(const Footage& footage, const Rig& rig, int camera);

  const Footage& footage() const { return *footage_; }
  int camera() const { return camera_; }
  // From a ray of this camera to its epipolar line in the other.
  Eigen::Matrix3d fundamental_to(const CameraFilm& other) const;
  // For cameras that do not fit their calibration.
  void set_fundamental_to(CameraFilm& other, const Eigen::Matrix3d& fundamental);

  const RigCamera& rig_camera() const { return *rig_camera_; }
  // The most that the views of sound keypoints miss by.
  double plausible_px() const;
  // Up to `count` of its frames, spread over those in which the take has anything, with more near
  // both ends.
  std::vector<std::int64_t> spread_frames(std::size_t count) const;

  // About as many, closer together where the dots move fast.
  std::vector<std::int64_t> brisk_frames(std::size_t count);

  const CameraClock& clock() const { return clock_; }
  void set_clock(const CameraClock& clock);
  double noise_px() const { return noise_px_; }
  void set_noise(double noise_px) { noise_px_ = noise_px, forget(); }

  // In the order of the markers. Valid until the next call.
  const std::vector<MovingRay>& rays_at(std::int64_t tick);
  // Follows no more than `most` of them, and leaves out the rest.
  std::vector<MovingRay> some_rays_at(std::int64_t tick, std::size_t most);
  std::vector<MovingRay> still_rays_at(std::int64_t tick);
  void forget();

 private:
  DotWindow window_at(std::int64_t tick, int reach);
  MovingRay ray_of(const DotPath& path) const;

  const Footage* footage_;
  const RigCamera* rig_camera_;
  int camera_;
  CameraClock clock_;
  double noise_px_;
  std::map<int, Eigen::Matrix3d> fitted_fundamentals_;
  std::map<std::int64_t, std::vector<MarkedDot>> images_;
  std::map<std::int64_t, std::vector<MovingRay>> rays_;
  std::size_t kept_rays_ = 0;
};

inline constexpr std::size_t most_fastest_rays = 24;

// The faster half, which says most about time, or all of a few. The fastest is first.
[[nodiscard]] std::vector<MovingRay> fastest_of(std::vector<MovingRay> rays);

// Those that may show the same point.
[[nodiscard]] std::span<const MovingRay> namesakes_of(const MovingRay& ray,
                                                      std::span<const MovingRay> others);

// A ray's line in another image, scaled so that both views share the pixels by which one misses it.
struct LineOfRay {
  Eigen::Vector2f normal;
  float constant;

  LineOfRay(const Eigen::Matrix3d& fundamental, const MovingRay& ray, float other_pixel_area);
  float miss_px(const MovingRay& ray) const {
    return normal.x() * ray.u + normal.y() * ray.v + constant;
  }
};

}  // namespace recto
