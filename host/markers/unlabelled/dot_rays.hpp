// Unlabelled dots, and the rays that they stand for. Positions are relative to the rig's origin.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/markers/rig.hpp"
#include "kernels/shared/triangulation_views.hpp"

namespace recto {

// All that the cameras saw at one instant, in the order of the cameras.
struct DotFrame {
  std::int64_t number = 0;
  std::vector<Sighting> dots;

  // By camera and then by pixel, so that results do not depend on the order of a file's rows.
  void sort();
};

struct DotRay {
  int dot;                 // Its place in the frame.
  float u, v, pixel_area;  // See EpipolarSearch.
  const RigCamera* camera;
  // Two planes through the ray. A point misses them by its pixel's offset times its depth.
  EquationPair<double> planes;

  double depth(const Vec3<double>& point) const { return in_camera(*camera, point).z; }
  // Infinite for a point behind the camera.
  double squared_residual_px(const Vec3<double>& point) const {
    const double x = planes.x.residual(point), y = planes.y.residual(point), z = depth(point);
    return z > camera->least_depth ? (x * x + y * y) / (z * z) : HUGE_VAL;
  }
};

// A frame's rays, without the dots that a lens model does not reach.
class FrameRays {
 public:
  FrameRays() = default;
  FrameRays(const Rig& rig, const DotFrame& frame);

  int size() const { return int(rays_.size()); }
  const DotRay& operator[](int ray) const { return rays_[ray]; }
  int first_of(int camera) const { return starts_[camera]; }
  std::span<const DotRay> of(int camera) const {
    return std::span(rays_).subspan(starts_[camera], starts_[camera + 1] - starts_[camera]);
  }

 private:
  std::vector<DotRay> rays_;
  std::vector<int> starts_;
};

// The least-squares point of some rays.
struct RayFit {
  Vec3<double> point;
  double variance = 0;  // Summed over the axes, for a noise of one pixel.
  double cost = 0;      // The sum of the squared residuals in pixels.
  double worst_squared_px = 0;
  int worst = 0;  // Its place among the rays that were fitted.
};

// `near` gives the rays their weights.
[[nodiscard]] RayFit fit_rays(const FrameRays& rays, std::span<const int> chosen,
                              const Vec3<double>& near);

}  // namespace recto
