// Random pinhole views of a 10 x 6 wall, computed without the code under test.
#pragma once

#include <Eigen/Geometry>
#include <cmath>
#include <random>
#include <vector>

#include "host/geometry/plane_fitting.hpp"

namespace recto::test {

constexpr int photo_width = 3000, photo_height = 2000;

class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}

  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  double normal(double sigma) { return sigma * std::normal_distribution()(engine_); }
  Eigen::Vector2d step(double length) {
    return Eigen::Rotation2Dd(uniform(0, 7)) * Eigen::Vector2d(length, 0);
  }
  Eigen::Matrix3d rotation() {
    return Eigen::Quaterniond{normal(1), normal(1), normal(1), normal(1)}.normalized().matrix();
  }

 private:
  std::mt19937 engine_;
};

struct TrueLens {
  double k1 = 0, k2 = 0;
  Eigen::Vector2d centre_px{1499.5, 999.5};
  double focal_px = 2400;
};

class WallView {
 public:
  WallView(Random& random, const TrueLens& lens = {}) : lens_(lens) {
    const Eigen::Vector3d axis{random.normal(1), random.normal(1), random.normal(0.2)};
    rotation_ = Eigen::AngleAxisd(random.uniform(0.1, 0.45), axis.normalized());
    shift_ = {random.uniform(-0.3, 0.3), random.uniform(-0.3, 0.3), random.uniform(9.5, 11)};
  }

  Eigen::Vector2d px(const Eigen::Vector2d& on_plane) const {
    const Eigen::Vector2d ray =
        (rotation_ * Eigen::Vector3d(on_plane.x(), -on_plane.y(), 0) + shift_).hnormalized();
    const double r2 = ray.squaredNorm();
    return lens_.centre_px + lens_.focal_px * (1 + lens_.k1 * r2 + lens_.k2 * r2 * r2) * ray;
  }

  // Spread as a surveyor would: the corners first, then the rest of the wall.
  std::vector<PlaneMatch> marks(int count, double noise_px, Random& random) const {
    const Eigen::Vector2d first[] = {{-5, -3},    {5, -2.8}, {4.7, 3},     {-4.8, 2.9},
                                     {-1.2, 1.9}, {1.5, -2}, {-3.1, -0.4}, {2.9, 0.6}};
    std::vector<PlaneMatch> matches;
    for (int i = 0; i < count; ++i) {
      const Eigen::Vector2d at =
          i < 8 ? first[i] : Eigen::Vector2d(5 * std::sin(2.4 * i), 3 * std::sin(1.7 * i));
      const Eigen::Vector2d noise{random.normal(noise_px), random.normal(noise_px)};
      matches.push_back({at, px(at) + noise, i});
    }
    return matches;
  }

  // The RMS error of a mapping over the whole wall.
  double error_px(const Camera& mapping) const {
    double squares = 0;
    for (int u = -5; u <= 5; ++u) {
      for (int v = -3; v <= 3; ++v)
        squares += (mapping.project({u, v}).px - px({u, v})).squaredNorm();
    }
    return std::sqrt(squares / 77);
  }

 private:
  TrueLens lens_;
  Eigen::Matrix3d rotation_;
  Eigen::Vector3d shift_;
};

inline std::vector<PlaneFit> fit_together(const std::vector<std::vector<PlaneMatch>>& views,
                                          LensPolicy policy = LensPolicy::automatic,
                                          const std::unordered_set<int>& withheld = {}) {
  return fit_with_unknown_lens({{views.begin(), views.end()}, photo_width, photo_height}, policy,
                               withheld);
}

// Throws if there is none, which fails the test.
inline HomographyFit fitted(const std::optional<HomographyFit>& fit) {
  if (!fit) throw std::runtime_error("there is no fit");
  return *fit;
}

}  // namespace recto::test
