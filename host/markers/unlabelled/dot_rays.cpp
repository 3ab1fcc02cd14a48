#include "host/markers/unlabelled/dot_rays.hpp"

#include <algorithm>
#include <utility>

namespace recto {
namespace {

LinearEquation<double> mixed(const EquationPair<double>& planes, double of_x, double of_y) {
  return {of_x * planes.x.gradient + of_y * planes.y.gradient,
          of_x * planes.x.value + of_y * planes.y.value};
}

struct RayGuess {
  double u, v, last_step;
};

// Plain Newton steps, each for all dots in turn, so that a processor overlaps one with the next. A
// dot that has no ray gets a `u` of NaN.
void undistort_dots(const RigCamera& camera, std::span<const Sighting> dots,
                    std::vector<RayGuess>& guesses) {
  constexpr double settled_step = 1e-4;  // The error that it leaves is under its square.
  const Lens<double> lens = camera.lens;
  guesses.resize(dots.size());
  for (std::size_t dot = 0; dot < dots.size(); ++dot) {
    const double v = (dots[dot].y_px - lens.cy) * camera.per_fy;
    guesses[dot] = {(dots[dot].x_px - lens.cx - lens.skew * v) * camera.per_fx, v, 0};
  }
  bool is_moving = camera.distorts;
  for (int round = 0; round < 4 && is_moving; ++round) {
    is_moving = false;
    for (std::size_t dot = 0; dot < dots.size(); ++dot) {
      auto& [u, v, last_step] = guesses[dot];
      if (round > 0 && last_step <= settled_step) continue;
      MappedPoint<double> at = to_pixel(lens, u, v);
      const double residual_x = dots[dot].x_px - at.x, residual_y = dots[dot].y_px - at.y;
      const double per_area = 1 / (at.x_by_u * at.y_by_v - at.x_by_v * at.y_by_u);
      const double du = (at.y_by_v * residual_x - at.x_by_v * residual_y) * per_area;
      const double dv = (at.x_by_u * residual_y - at.y_by_u * residual_x) * per_area;
      u += du, v += dv, last_step = std::abs(du) + std::abs(dv);
      is_moving |= last_step > settled_step;
    }
  }
  // The rest get from_pixel()'s safeguards.
  for (std::size_t dot = 0; dot < dots.size(); ++dot) {
    auto& [u, v, last_step] = guesses[dot];
    if (last_step <= settled_step && u * u + v * v <= lens.max_r2) continue;
    const Undistorted<double> ray = from_pixel(lens, dots[dot].x_px, dots[dot].y_px);
    u = ray.converged ? ray.u : NAN, v = ray.v;
  }
}

}  // namespace

void DotFrame::sort() {
  if (!std::ranges::is_sorted(dots, {}, &Sighting::camera)) {
    std::ranges::sort(dots, {}, &Sighting::camera);
  }
  for (auto first = dots.begin(); first != dots.end();) {
    const auto past =
        std::ranges::upper_bound(first, dots.end(), first->camera, {}, &Sighting::camera);
    std::sort(std::exchange(first, past), past, [](const Sighting& one, const Sighting& other) {
      if (one.y_px != other.y_px) return one.y_px < other.y_px;
      return std::pair(one.x_px, -one.weight) < std::pair(other.x_px, -other.weight);
    });
  }
}

FrameRays::FrameRays(const Rig& rig, const DotFrame& frame) : starts_(rig.cameras.size() + 1) {
  rays_.reserve(frame.dots.size());
  std::vector<RayGuess> guesses;
  auto first = frame.dots.begin();
  for (int index = 0; index < std::ssize(rig.cameras); ++index) {
    const RigCamera& camera = rig.cameras[index];
    const auto past =
        std::ranges::upper_bound(first, frame.dots.end(), index, {}, &Sighting::camera);
    undistort_dots(camera, {first, past}, guesses);
    for (const auto& [u, v, last_step] : guesses) {
      const auto dot = int(first++ - frame.dots.begin());
      if (std::isnan(u)) continue;
      MappedPoint<double> pixel = to_pixel(camera.lens, u, v);
      EquationPair<double> planes = ray_planes(camera, u, v);
      const double magnification = pixel.x_by_u * pixel.y_by_v - pixel.x_by_v * pixel.y_by_u;
      rays_.push_back(
          {dot,
           float(u),
           float(v),
           float(1 / std::abs(magnification)),
           &camera,
           {mixed(planes, pixel.x_by_u, pixel.x_by_v), mixed(planes, pixel.y_by_u, pixel.y_by_v)}});
    }
    starts_[index + 1] = size();
  }
}

RayFit fit_rays(const FrameRays& rays, std::span<const int> chosen, const Vec3<double>& near) {
  NormalEquations<double> sums;
  for (const int ray : chosen) {
    const double depth = rays[ray].depth(near);
    rays[ray].planes.add_to(sums, 1 / (depth * depth));
  }
  const Symmetric3<double> covariance = sums.matrix.inverse();
  RayFit fit{covariance.times(sums.right_side), covariance.trace()};
  for (int place = 0; place < std::ssize(chosen); ++place) {
    const double squared_px = rays[chosen[place]].squared_residual_px(fit.point);
    fit.cost += squared_px;
    fit.worst = squared_px <= fit.worst_squared_px ? fit.worst : place;
    fit.worst_squared_px = greater(fit.worst_squared_px, squared_px);
  }
  return fit;
}

}  // namespace recto
