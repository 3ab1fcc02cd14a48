#include "host/markers/unlabelled/dot_rays.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace recto {
namespace {

LinearEquation<double> mixed(const EquationPair<double>& planes, double of_x, double of_y) {
  return {of_x * planes.x.gradient + of_y * planes.y.gradient,
          of_x * planes.x.value + of_y * planes.y.value};
}

}  // namespace

void DotFrame::sort() {
  std::ranges::sort(dots, {}, [](const Sighting& dot) {
    return std::tuple(dot.camera, dot.y_px, dot.x_px, -dot.weight);
  });
}

FrameRays::FrameRays(const Rig& rig, const DotFrame& frame) : starts_(rig.cameras.size() + 1) {
  rays_.reserve(frame.dots.size());
  for (int dot = 0; dot < std::ssize(frame.dots); ++dot) {
    const Sighting& seen = frame.dots[dot];
    const RigCamera& camera = rig.cameras[seen.camera];
    const Undistorted<double> ray = from_pixel(camera.lens, seen.x_px, seen.y_px);
    if (!ray.converged) continue;
    const MappedPoint<double> pixel = to_pixel(camera.lens, ray.u, ray.v);
    const EquationPair<double> planes = ray_planes(camera, ray.u, ray.v);
    const double magnification = pixel.x_by_u * pixel.y_by_v - pixel.x_by_v * pixel.y_by_u;
    rays_.push_back(
        {dot,
         &camera,
         float(ray.u),
         float(ray.v),
         float(1 / std::abs(magnification)),
         {mixed(planes, pixel.x_by_u, pixel.x_by_v), mixed(planes, pixel.y_by_u, pixel.y_by_v)}});
    ++starts_[seen.camera + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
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
    if (squared_px <= fit.worst_squared_px) continue;
    fit.worst_squared_px = squared_px;
    fit.worst = place;
  }
  return fit;
}

}  // namespace recto
