#include "host/detect/detail/saddle.hpp"

#include <Eigen/LU>
#include <cmath>

namespace recto {
namespace {

constexpr double widest_reach_px = 12;

struct Symmetry {
  Eigen::Vector2d step;  // Of Gauss-Newton, towards the centre.
  double mismatch = 0;   // The weighted RMS difference of opposite points.
  double contrast = 0;   // The mean difference between the two pairs of squares.
};

Symmetry measure_symmetry(const cv::Mat& grey, const Eigen::Vector2d& centre,
                          const Eigen::Matrix2d& reach) {
  const auto grey_and_slope = [&](const Eigen::Vector2d& at) {
    const Eigen::Vector2d right(0.5, 0), down(0, 0.5);
    return Eigen::Vector3d(interpolate(grey, at + right) - interpolate(grey, at - right),
                           interpolate(grey, at + down) - interpolate(grey, at - down),
                           interpolate(grey, at));
  };
  const int steps = std::max(int(std::ceil(reach.colwise().norm().maxCoeff())), 5);
  // The unknowns are the shift and a slope of the lighting, which would otherwise pass for one.
  Eigen::Matrix4d normal = Eigen::Matrix4d::Zero();
  Eigen::Vector4d right = Eigen::Vector4d::Zero();
  double weights = 0, squares = 0, contrast = 0;
  for (int row = 0; row < steps; ++row) {
    for (int column = -steps; column < steps; ++column) {
      const Eigen::Vector2d unit = Eigen::Vector2d(column + 0.5, row + 0.5) / steps;
      const double weight = (1 - unit.array().square()).prod();
      const Eigen::Vector3d here = grey_and_slope(centre + reach * unit);
      const Eigen::Vector3d opposite = grey_and_slope(centre - reach * unit);
      const Eigen::Vector3d difference = here - opposite;
      const double sum = here.z() + opposite.z();
      const Eigen::Vector4d jacobian(difference.x(), difference.y(), sum * unit.x(),
                                     sum * unit.y());
      normal += weight * jacobian * jacobian.transpose();
      right -= weight * jacobian * difference.z();
      weights += weight;
      squares += weight * difference.z() * difference.z();
      contrast += weight * (column < 0 ? -sum : sum);
    }
  }
  return {(normal.inverse() * right).head<2>(), std::sqrt(squares / weights),
          std::abs(contrast) / weights};
}

std::optional<Eigen::Vector2d> settle(const cv::Mat& grey, const Eigen::Vector2d& rough,
                                      const Eigen::Matrix2d& reach) {
  const Eigen::Vector2d margin = reach.cwiseAbs().rowwise().sum().array() + 1;
  Eigen::Vector2d centre = rough;
  for (int iteration = 0; iteration < 30; ++iteration) {
    if (!holds(grey, centre - margin) || !holds(grey, centre + margin)) break;
    const Symmetry symmetry = measure_symmetry(grey, centre, reach);
    centre += symmetry.step;
    if (!((reach.inverse() * (centre - rough)).cwiseAbs().maxCoeff() < 0.7)) break;
    if (symmetry.step.norm() > 0.003) continue;
    if (symmetry.mismatch < 0.3 * symmetry.contrast) return centre;
    break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Eigen::Vector2d> refine_saddle(const GreyPyramid& photo,
                                             const Eigen::Vector2d& rough_px,
                                             const Eigen::Matrix2d& reach_px) {
  const double longest_px = reach_px.colwise().norm().maxCoeff();
  if (!(longest_px > 1)) return std::nullopt;
  const int start =
      std::clamp<double>(std::log2(longest_px / widest_reach_px), 0, photo.top_level());
  std::optional<Eigen::Vector2d> centre;
  // The whole reach at a coarse level, and then the middle of it at the next finer one, which
  // also sees through a round smudge that is symmetric about its own centre.
  for (int level = start; level >= std::max(start - 1, 0); --level) {
    const double step = level_step(level);
    const double share = std::min(widest_reach_px * step / longest_px, 1.0);
    const auto found =
        settle(photo[level], centre.value_or(rough_px) / step, reach_px * share / step);
    if (!found) return std::nullopt;
    centre = *found * step;
  }
  return centre;
}

}  // namespace recto
