// Points laid out so that SIMD can pick the few that a ray passes.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "host/markers/unlabelled/dot_rays.hpp"

namespace recto {

class PointSieve {
 public:
  void add(const Vec3<double>& point) {
    if (size_ % lanes == 0) {
      blocks_.push_back({Floats::Constant(float(point.x)), Floats::Constant(float(point.y)),
                         Floats::Constant(float(point.z))});
    }
    move(size_++, point);
  }

  void move(int index, const Vec3<double>& point) {
    auto& [x, y, z] = blocks_[index / lanes];
    const int lane = index % lanes;
    x[lane] = float(point.x), y[lane] = float(point.y), z[lane] = float(point.z);
  }

  // Offers the indices of the points within the ray's reach in order, until `accepts` one. It also
  // offers those up to twice as far, which leaves room for the error of floats.
  template <typename Accepts>
  bool offer_near(const DotRay& ray, double reach_px, Accepts accepts) const {
    const auto& [across, down] = ray.planes;
    const double scale = 1 / std::sqrt(dot(across.gradient, across.gradient));
    const double* row = ray.camera->camera_from_rig + 8;
    const Plane first(across, scale), second(down, scale);
    const Plane width({{row[0], row[1], row[2]}, -row[3]}, 2 * reach_px * scale);
    for (int start = 0; start < size_; start += lanes) {
      const Block& block = blocks_[start / lanes];
      const Floats excess =
          first.at(block).square() + second.at(block).square() - width.at(block).square();
      if (excess.minCoeff() > 0) continue;
      for (int lane = 0; lane < lanes && start + lane < size_; ++lane) {
        if (excess[lane] <= 0 && accepts(start + lane)) return true;
      }
    }
    return false;
  }

 private:
  static constexpr int lanes = 16;
  using Floats = Eigen::Array<float, lanes, 1>;

  struct Block {
    Floats x, y, z;
  };
  struct Plane {
    float x, y, z, value;

    Plane(const LinearEquation<double>& plane, double scale)
        : x(float(scale * plane.gradient.x)),
          y(float(scale * plane.gradient.y)),
          z(float(scale * plane.gradient.z)),
          value(float(scale * plane.value)) {}

    EIGEN_ALWAYS_INLINE Floats at(const Block& block) const {
      return x * block.x + y * block.y + z * block.z - value;
    }
  };

  std::vector<Block> blocks_;
  int size_ = 0;
};

}  // namespace recto
