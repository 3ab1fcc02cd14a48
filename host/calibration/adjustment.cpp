#include "host/calibration/adjustment.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace recto::calibration {

LensPrior lens_prior(const RigFit& fit, int index) {
  const Camera& camera = fit.cameras[index];
  const LensTerms solved = camera.has_pose ? fit.solved_terms[index] : LensTerms();
  LensPrior prior = recto::lens_prior(solved);
  if (solved.none()) return prior;
  const LensScale scale(camera.width_px, camera.height_px);
  if (const LensBelief* belief = fit.belief_of(index)) {
    prior.mean = scale.terms_of(belief->lens);
    for (int term = 0; term < lens_term_count; ++term)
      prior.sigma[term] = solved[term] ? belief->sigma[term] : 0;
    return prior;
  }
  const LensVector terms = scale.terms_of(camera.lens);
  const double width = std::min(1.0, std::pow(diagonal_px(camera) / camera.lens.fx, 2) / 2);
  LensVector of_wide_lens = LensVector::Zero();
  of_wide_lens.segment<3>(4) << 0.25 * width, 0.12 * std::pow(width, 2), 0.04 * std::pow(width, 3);
  for (int term = 1; term < lens_term_count; ++term) {
    if (solved[term])
      prior.sigma[term] = std::max({prior.sigma[term], of_wide_lens[term], std::abs(terms[term])});
  }
  prior.mean[0] = terms[0], prior.sigma[0] = 1;
  return prior;
}

double soft_limit_of(const Target& target, const RigFit& fit) {
  constexpr double soft_limit_in_sigmas = 4;
  // The camera that fits worst must still feel its dots.
  return std::max(soft_limit_in_sigmas * fit.noise_px,
                  2 * std::ranges::max(noise_levels(target, fit).camera_px));
}

BlockTarget free_target(const Target& target, const Pose& world_from_target) {
  // A board of which one row is seen may turn about it, so turns are all but free.
  constexpr double turn_sigma = 10;
  BlockTarget placed{world_from_target};
  placed.sigma.head<3>().setConstant(turn_sigma);
  if (target.shape == Target::Shape::wand) placed.sigma[0] = 0;
  if (target.shape == Target::Shape::scene) placed.sigma.setZero();
  return placed;
}

Block block_of(const Target& target, const RigFit& fit, double soft_limit_px) {
  Block block{.noise_px = fit.noise_px, .soft_limit_px = soft_limit_px};
  bool is_anchored = target.shape == Target::Shape::scene || fit.only_free_camera;
  for (int index = 0; const Camera& camera : fit.cameras) {
    const bool is_held = !camera.has_pose || fit.only_free_camera.value_or(index) != index;
    block.lenses.push_back(
        {camera.lens, camera.width_px, camera.height_px, lens_prior(fit, index)});
    BlockCamera& added = block.cameras.emplace_back(BlockCamera{camera.camera_from_world, index++});
    if (is_held || !std::exchange(is_anchored, true)) added.sigma.setZero();
  }
  for (const Eigen::Vector3d& marker : target.markers) block.points.push_back({marker});
  for (const Placement& placement : fit.placements) {
    for (const Dot& dot : placement.dots)
      block.observations.push_back({dot.camera, dot.marker, dot.px, int(block.targets.size())});
    block.targets.push_back(free_target(target, placement.world_from_target));
  }
  for (const PlacedPoint& point : fit.points) {
    for (const Dot& dot : point.dots) {
      block.observations.push_back(
          {dot.camera, int(block.points.size()), dot.px, -1, fit.point_weight});
    }
    // Nothing else holds a point on the horizon.
    const double distance = (point.position - centre_of(fit.cameras[point.dots[0].camera])).norm();
    block.points.push_back({point.position, Eigen::Vector3d::Constant(distance)});
  }
  return block;
}

double adjust(const Target& target, RigFit& fit, double soft_limit_px,
              const AdjustmentLimits& limits) {
  if (fit.placements.empty() && fit.points.empty()) return INFINITY;
  Block block = block_of(target, fit, soft_limit_px);
  const double cost_px2 = recto::adjust(block, limits);
  for (int index = 0; Camera & camera : fit.cameras) {
    camera.camera_from_world = block.cameras[index].camera_from_world;
    if (fit.solved_terms[index].any()) camera.lens = with_fold_limit(block.lenses[index].lens);
    ++index;
  }
  for (std::size_t index = 0; index < block.targets.size(); ++index)
    fit.placements[index].world_from_target = block.targets[index].world_from_target;
  for (std::size_t index = 0; index < fit.points.size(); ++index)
    fit.points[index].position = block.points[target.markers.size() + index].position;
  return cost_px2;
}

}  // namespace recto::calibration
