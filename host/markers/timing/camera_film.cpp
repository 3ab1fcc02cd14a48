#include "host/markers/timing/camera_film.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <set>

#include "host/base/stop.hpp"
#include "host/geometry/statistics.hpp"
#include "host/markers/unlabelled/neighbour_search.hpp"

namespace recto {
namespace {

// In pixels, as MovingRay's are in its own units.
struct PathMotion {
  Eigen::Vector2d velocity{0, 0}, acceleration{0, 0}, mean_velocity{0, 0};
  double jitter_px = NAN;
  bool is_followed = false;
};

PathMotion motion_of(const DotPath& path) {
  const auto moved = [&](int tick) {
    return Eigen::Vector2d(path.at(tick)->x_px - path.at(0)->x_px,
                           path.at(tick)->y_px - path.at(0)->y_px);
  };
  PathMotion motion;
  std::array<int, path_length> seen{};
  int count = 0, squares = 0;
  for (int tick = 1; tick <= path_reach; ++tick) {
    if (path.at(-tick)) seen[count++] = -tick;
    if (path.at(tick)) seen[count++] = tick;
    if (!path.at(-tick) || !path.at(tick)) continue;
    motion.mean_velocity += tick * (moved(tick) - moved(-tick));
    squares += 2 * tick * tick;
  }
  if (count < 2) return motion;
  motion.is_followed = true;
  motion.mean_velocity /= std::max(squares, 1);
  const int near = seen[0], far = seen[1];
  motion.acceleration = 2 * (moved(far) / far - moved(near) / near) / (far - near);
  motion.velocity = moved(near) / near - motion.acceleration * near / 2;
  if (count >= 4 && seen[3] == 2) {
    motion.velocity = (8 * (moved(1) - moved(-1)) - (moved(2) - moved(-2))) / 12;
    motion.jitter_px = (moved(2) + moved(-2) - 4 * (moved(1) + moved(-1))).norm() / std::sqrt(70);
  }
  return motion;
}

}  // namespace

CameraFilm::CameraFilm(const Footage& footage, const Rig& rig, int camera)
    : footage_(&footage),
      rig_camera_(&rig.cameras[camera]),
      camera_(camera),
      clock_{footage.spans[camera]},
      noise_px_(footage.is_labelled ? 5 : 0.9) {}

Eigen::Matrix3d CameraFilm::fundamental_to(const CameraFilm& other) const {
  const auto fitted = fitted_fundamentals_.find(other.camera_);
  if (fitted != fitted_fundamentals_.end()) return fitted->second;
  const FundamentalMatrix matrix = fundamental_matrix(*rig_camera_, *other.rig_camera_);
  return Eigen::Matrix3f::Map(matrix.at).transpose().cast<double>();
}

void CameraFilm::set_fundamental_to(CameraFilm& other, const Eigen::Matrix3d& fundamental) {
  fitted_fundamentals_[other.camera_] = fundamental.normalized();
  other.fitted_fundamentals_[camera_] = fundamental.transpose().normalized();
}

double CameraFilm::plausible_px() const {
  constexpr double usual_diagonal_px = 2200;
  const Camera& camera = footage_->cameras[camera_];
  return plausible_residual_share *
         (camera.width_px > 0 ? std::hypot(camera.width_px, camera.height_px) : usual_diagonal_px);
}

std::vector<std::int64_t> CameraFilm::spread_frames(std::size_t count) const {
  const FrameSpan& span = clock_.frames;
  const std::span<const std::int64_t> known(std::ranges::lower_bound(footage_->anchors, span.first),
                                            std::ranges::upper_bound(footage_->anchors, span.last));
  std::set<std::int64_t> frames;
  for (std::size_t at = 0; at < count && !known.empty(); ++at) {
    frames.insert(known[(2 * at + 1) * known.size() / (2 * count)]);
  }
  // Only there does a frame show that was dropped early or late.
  for (std::int64_t inside = 2; inside < span.count() / std::int64_t(count); inside *= 3) {
    frames.insert({span.first + inside, span.last - inside});
  }
  return {frames.begin(), frames.end()};
}

std::vector<std::int64_t> CameraFilm::brisk_frames(std::size_t count) {
  constexpr std::size_t candidates_per_frame = 4, followed_dots = 8;
  const std::vector<std::int64_t> candidates = spread_frames(candidates_per_frame * count);
  if (candidates.size() <= count) return spread_frames(count);
  std::vector<double> speeds_px;
  for (const std::int64_t frame : candidates) {
    double& sum = speeds_px.emplace_back();
    for (const MovingRay& ray : some_rays_at(clock_.tick_of(frame), followed_dots)) {
      sum += std::sqrt(ray.squared_speed_px());
    }
  }
  // Two thirds are the fastest. The rest watch over the other parts of the take.
  std::vector<double> reordered = speeds_px;
  const double least_px =
      quantile_of(reordered, 1 - 2 * double(count) / (3 * double(candidates.size())));
  const std::vector<std::int64_t> spread = spread_frames(count / 3);
  std::set<std::int64_t> frames(spread.begin(), spread.end());
  for (std::size_t at = 0; at < candidates.size(); ++at) {
    if (speeds_px[at] > least_px) frames.insert(candidates[at]);
  }
  return {frames.begin(), frames.end()};
}

void CameraFilm::set_clock(const CameraClock& clock) {
  const auto as_pair = [](const FrameShift& shift) { return std::pair(shift.frame, shift.ticks); };
  if (!std::ranges::equal(clock.shifts, clock_.shifts, {}, as_pair, as_pair)) forget();
  clock_ = clock;
}

void CameraFilm::forget() { images_.clear(), rays_.clear(), kept_rays_ = 0; }

DotWindow CameraFilm::window_at(std::int64_t tick, int reach) {
  constexpr int kept_reach = 4 * path_length;
  throw_if_stopped();
  images_.erase(images_.begin(), images_.lower_bound(tick - kept_reach));
  images_.erase(images_.upper_bound(tick + kept_reach), images_.end());
  DotWindow window;
  for (int apart = -reach; apart <= reach; ++apart) {
    const auto [image, is_new] = images_.try_emplace(tick + apart);
    if (const auto frame = clock_.frame_of(tick + apart); frame && is_new) {
      image->second = footage_->dots_at(camera_, *frame);
      std::ranges::sort(image->second, precedes);
    }
    window[path_reach + apart] = image->second;
  }
  return window;
}

MovingRay CameraFilm::ray_of(const DotPath& path) const {
  const MarkedDot& dot = *path.at(0);
  const Undistorted<double> ray = from_pixel(rig_camera_->lens, dot.x_px, dot.y_px);
  const MappedPoint<double> at = to_pixel(rig_camera_->lens, ray.u, ray.v);
  const Eigen::Matrix2d ray_from_pixel =
      Eigen::Matrix2d{{at.x_by_u, at.x_by_v}, {at.y_by_u, at.y_by_v}}.inverse();
  const PathMotion motion = motion_of(path);
  return {{dot.marker, float(dot.x_px), float(dot.y_px), float(ray.u), float(ray.v),
           ray.converged ? float(std::abs(ray_from_pixel.determinant())) : 0},
          (ray_from_pixel * motion.velocity).cast<float>(),
          (ray_from_pixel * motion.acceleration).cast<float>(),
          (ray_from_pixel * motion.mean_velocity).cast<float>(),
          float(motion.jitter_px),
          motion.is_followed};
}

std::vector<MovingRay> CameraFilm::some_rays_at(std::int64_t tick, std::size_t most) {
  const DotWindow window = window_at(tick, path_reach);
  const std::span<const MarkedDot> dots = window[path_reach];
  const std::size_t count = std::min(most, dots.size());
  std::vector<MovingRay> rays;
  rays.reserve(count);
  for (std::size_t at = 0; at < count; ++at) {
    const MarkedDot& dot = dots[(at * dots.size() / count + std::size_t(tick)) % dots.size()];
    const MovingRay ray = ray_of(follow_dot(window, dot, noise_px_));
    if (ray.pixel_area > 0) rays.push_back(ray);
  }
  std::ranges::sort(rays, {}, &MovingRay::marker);
  return rays;
}

std::vector<MovingRay> CameraFilm::still_rays_at(std::int64_t tick) {
  const DotWindow window = window_at(tick, 0);
  std::vector<MovingRay> rays;
  for (const MarkedDot& dot : window[path_reach]) {
    DotPath path;
    path.at(0) = &dot;
    if (const MovingRay ray = ray_of(path); ray.pixel_area > 0) rays.push_back(ray);
  }
  return rays;
}

const std::vector<MovingRay>& CameraFilm::rays_at(std::int64_t tick) {
  constexpr std::size_t most_rays_of_all = 200'000, rays_of_overhead = 2;
  if (const auto kept = rays_.find(tick); kept != rays_.end()) return kept->second;
  if (kept_rays_ > most_rays_of_all / footage_->cameras.size()) rays_.clear(), kept_rays_ = 0;
  const std::vector<MovingRay>& rays = rays_[tick] = some_rays_at(tick, SIZE_MAX);
  kept_rays_ += rays.size() + rays_of_overhead;
  return rays;
}

std::vector<MovingRay> fastest_of(std::vector<MovingRay> rays) {
  constexpr std::size_t fewest = 8;
  std::ranges::stable_sort(rays, std::greater(), &MovingRay::squared_speed_px);
  rays.resize(std::min(rays.size(), std::clamp(rays.size() / 2, fewest, most_fastest_rays)));
  return rays;
}

std::span<const MovingRay> namesakes_of(const MovingRay& ray, std::span<const MovingRay> others) {
  return std::ranges::equal_range(others, ray.marker, {}, &MovingRay::marker);
}

LineOfRay::LineOfRay(const Eigen::Matrix3d& fundamental, const MovingRay& ray,
                     float other_pixel_area) {
  Eigen::Vector3d line = fundamental * ray.direction();
  line /= std::sqrt(2 * line.head<2>().squaredNorm() * other_pixel_area) + 1e-300;
  normal = line.head<2>().cast<float>(), constant = float(line.z());
}

}  // namespace recto
