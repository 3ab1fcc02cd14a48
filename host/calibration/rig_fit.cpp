#include "host/calibration/rig_fit.hpp"

#include <algorithm>
#include <cmath>

#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

// By how much the residuals shrink because the cameras were fitted to them.
double shrinkage_by_cameras(const RigFit& fit, double unknowns_of_placement) {
  double redundancy = 0, unknowns = unknowns_of_placement > 0 ? -6 : 0;
  for (const Placement& placement : fit.placements)
    redundancy += 2 * double(placement.dots.size()) - unknowns_of_placement;
  for (const PlacedPoint& point : fit.points) redundancy += 2 * double(point.dots.size()) - 3;
  for (std::size_t camera = 0; camera < fit.solved_terms.size(); ++camera) {
    // The priors hold about half of a lens's terms.
    if (fit.cameras[camera].has_pose) unknowns += 6 + double(fit.solved_terms[camera].count()) / 2;
  }
  return std::sqrt(std::max(0.25, 1 - unknowns / std::max(redundancy, 1.0)));
}

}  // namespace

void RigFit::solve_terms(LensTerms terms) {
  for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
    if (solved_terms[camera].none()) continue;
    solved_terms[camera] = cameras[camera].lens.fisheye ? terms & ~tangential_terms : terms;
  }
}

void RigFit::move_world(const Pose& new_from_old) {
  for (Camera& camera : cameras) {
    camera.camera_from_world = chained(camera.camera_from_world, inverted(new_from_old));
  }
  for (Placement& placement : placements) {
    placement.world_from_target = chained(new_from_old, placement.world_from_target);
  }
  for (PlacedPoint& point : points) point.position = transformed(new_from_old, point.position);
}

double residual_px(const Camera& camera, const Target& target, const Pose& world_from_target,
                   const Dot& dot) {
  const Eigen::Vector3d point = transformed(world_from_target, target.markers[dot.marker]);
  return recto::residual_px(camera, point, dot.px).norm();
}

NoiseLevels noise_levels(const Target& target, const RigFit& fit) {
  constexpr double median_of_rayleigh = 1.17741;
  const double unknowns = target.shape == Target::Shape::wand    ? 5
                          : target.shape == Target::Shape::scene ? 0
                                                                 : 6;
  const double typical = median_of_rayleigh * shrinkage_by_cameras(fit, unknowns);
  std::vector<double> all;
  std::vector<std::vector<double>> by_camera(fit.cameras.size());
  for (const Placement& placement : fit.placements) {
    const double equations = 2 * double(placement.dots.size());
    const double scale = std::sqrt(equations / (equations - unknowns)) / typical;
    for (const Dot& dot : placement.dots) {
      all.push_back(scale *
                    residual_px(fit.cameras[dot.camera], target, placement.world_from_target, dot));
      by_camera[dot.camera].push_back(all.back());
    }
  }
  NoiseLevels levels{.typical_px = all.empty() ? INFINITY : lower_median(all)};
  for (const std::vector<double>& residuals : by_camera) {
    levels.camera_px.push_back(residuals.empty() ? 0 : lower_median(residuals));
  }
  return levels;
}

std::vector<Eigen::Vector3d> visited_points(const Target& target, const RigFit& fit) {
  std::vector<Eigen::Vector3d> points;
  for (const Placement& placement : fit.placements) {
    for (const Eigen::Vector3d& marker : target.markers) {
      points.push_back(transformed(placement.world_from_target, marker));
    }
  }
  return points;
}

}  // namespace recto::calibration
