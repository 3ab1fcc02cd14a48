#include "host/calibration/vertical.hpp"

#include <fmt/core.h>

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "host/base/error.hpp"
#include "host/calibration/background.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

struct MetPoints {
  std::vector<Eigen::Vector3d> positions;
  std::vector<double> frames;  // From the first.
  double rms_px = 0;
  double error = 0;  // Of each coordinate, from the cameras' noise or these points' own.
};

MetPoints meet_points(std::span<const SeenPoint> seen, const RigFit& fit, std::size_t least,
                      const char* noun) {
  constexpr double gate_in_diagonals = 0.005;
  std::vector<double> gate_px;
  for (const Camera& camera : fit.cameras)
    gate_px.push_back(gate_in_diagonals * diagonal_px(camera));
  MetPoints met;
  double dots = 0, per_px = 0;
  for (const SeenPoint& one : seen) {
    const std::optional<PlacedPoint> point = place_point(fit.cameras, one.dots, gate_px);
    if (!point) continue;
    met.positions.push_back(point->position);
    met.frames.push_back(double(one.frame - seen[0].frame));
    for (const Dot& dot : point->dots) {
      const Camera& camera = fit.cameras[dot.camera];
      met.rms_px += recto::residual_px(camera, point->position, dot.px).squaredNorm();
      per_px += (point->position - centre_of(camera)).norm() / camera.lens.fx, ++dots;
    }
  }
  if (met.positions.size() < std::max(least, seen.size() / 2)) {
    throw Error(
        fmt::format("the rays meet for {} of the {} points of the {}, and {} or more are "
                    "needed",
                    met.positions.size(), seen.size(), noun, std::max(least, seen.size() / 2)),
        "Mark each point in two or more cameras, in the wand's order and in step.");
  }
  met.rms_px = std::sqrt(met.rms_px / dots);
  met.error = std::max(met.rms_px, fit.noise_px) * per_px / dots;
  return met;
}

struct Parabola {
  Eigen::Matrix3d terms;  // Its columns are those of 1, the time and its square.
  double cofactor = 0;    // Of the last.

  Eigen::Vector3d at(double time) const { return terms * Eigen::Vector3d(1, time, time * time); }
};

Parabola fit_parabola(std::span<const Eigen::Vector3d> positions, std::span<const double> times,
                      const std::vector<bool>& is_used) {
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero(), right = Eigen::Matrix3d::Zero();
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (!is_used[i]) continue;
    const Eigen::Vector3d powers(1, times[i], times[i] * times[i]);
    normal += powers * powers.transpose(), right += positions[i] * powers.transpose();
  }
  const Eigen::Matrix3d cofactors = normal.inverse();
  return {right * cofactors, cofactors(2, 2)};
}

}  // namespace

Origin origin_of_plumb_line(std::span<const SeenPoint> seen, const RigFit& fit,
                            const Eigen::Vector3d& up, double height) {
  constexpr double most_tilt_sigma = 0.05, clear_cosine = 0.5;
  const MetPoints met = meet_points(seen, fit, 2, "plumb line");
  const SymmetricEigen axes = symmetric_eigen(scatter_of(met.positions));
  const double across = std::sqrt(std::abs(axes.values[0] + axes.values[1]));
  const double tilt_sigma = std::hypot(met.error, across) / std::sqrt(axes.values[2]);
  if (!(tilt_sigma < most_tilt_sigma)) {
    throw Error("the points of the plumb line are too close together, or not in line",
                "Mark two or more points far apart on it, while it hangs still.");
  }
  Eigen::Vector3d vertical = axes.vectors.col(2);
  const double by_images = vertical.dot(top_of_images(fit));
  const double by_order = vertical.dot(met.positions.back() - met.positions.front());
  if ((std::abs(by_images) > clear_cosine ? by_images : by_order) < 0) vertical = -vertical;
  return {upright_world(fit, vertical, met.positions.front(), height, up), met.rms_px, tilt_sigma};
}

Origin origin_of_throw(std::span<const SeenPoint> seen, const RigFit& fit,
                       const Eigen::Vector3d& up, double height) {
  constexpr double most_tilt_sigma = 0.05, most_miss_share = 0.02, independent_points = 10;
  if (std::ranges::adjacent_find(seen, {}, &SeenPoint::frame) != seen.end()) {
    throw Error("the recording of the thrown object has several points in one frame",
                "Keep only the object's own.");
  }
  const MetPoints met = meet_points(seen, fit, 6, "thrown object");
  const double half_span = (met.frames.back() - met.frames.front()) / 2;
  std::vector<double> times, misses(met.frames.size());
  for (const double frame : met.frames)
    times.push_back((frame - met.frames.front()) / half_span - 1);
  std::vector<bool> is_used(times.size(), true);
  Parabola path;
  for (int round = 0; round < 4; ++round) {
    path = fit_parabola(met.positions, times, is_used);
    for (std::size_t i = 0; i < times.size(); ++i)
      misses[i] = (path.at(times[i]) - met.positions[i]).norm();
    const double most = 4 * std::max(lower_median(misses), met.error);
    for (std::size_t i = 0; i < times.size(); ++i) is_used[i] = misses[i] <= most;
  }
  // The square's term is how far the object falls in half its time.
  const double fall = path.terms.col(2).norm(), miss = lower_median(misses);
  const double tilt_sigma =
      std::max(miss, met.error) / fall *
      std::sqrt(path.cofactor * std::max(1.0, double(times.size()) / independent_points));
  if (!(tilt_sigma < most_tilt_sigma) || miss > most_miss_share * fall + 4 * met.error) {
    throw Error("the thrown object does not follow a parabola",
                "Keep only the frames of one free flight, of a third of a second or more. A dense "
                "ball is best.");
  }
  const double gravity = 2 * fall / (half_span * half_span);
  return {.new_from_old = upright_world(fit, -path.terms.col(2) / fall, path.at(-1), height, up),
          .rms_px = met.rms_px,
          .tilt_sigma = tilt_sigma,
          .gravity = gravity,
          .gravity_sigma = tilt_sigma * gravity};
}

}  // namespace recto::calibration
