#include "host/calibration/adjustment.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace recto::calibration {

LensPrior lens_prior(const Camera& camera, LensTerms solved) {
  LensPrior prior = recto::lens_prior(solved);
  if (solved.none()) return prior;
  const LensVector terms = LensScale(camera.width_px, camera.height_px).terms_of(camera.lens);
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

BlockTarget free_target(const Target& target, const Pose& world_from_target) {
  // A board of which one row is seen may turn about it, so turns are all but free.
  constexpr double turn_sigma = 10;
  BlockTarget placed{world_from_target};
  placed.sigma.head<3>().setConstant(turn_sigma);
  if (target.shape == Target::Shape::wand) placed.sigma[0] = 0;
  return placed;
}

Block block_of(const Target& target, const RigFit& fit, double soft_limit_px) {
  Block block{.noise_px = fit.noise_px, .soft_limit_px = soft_limit_px};
  bool is_anchored = false;
  for (int index = 0; const Camera& camera : fit.cameras) {
    const LensTerms solved = camera.has_pose ? fit.solved_terms[index] : LensTerms();
    block.lenses.push_back(
        {camera.lens, camera.width_px, camera.height_px, lens_prior(camera, solved)});
    BlockCamera& added = block.cameras.emplace_back(BlockCamera{camera.camera_from_world, index++});
    if (!camera.has_pose || !std::exchange(is_anchored, true)) added.sigma.setZero();
  }
  for (const Eigen::Vector3d& marker : target.markers) block.points.push_back({marker});
  for (const Placement& placement : fit.placements) {
    for (const Dot& dot : placement.dots)
      block.observations.push_back({dot.camera, dot.marker, dot.px, int(block.targets.size())});
    block.targets.push_back(free_target(target, placement.world_from_target));
  }
  return block;
}

double adjust(const Target& target, RigFit& fit, double soft_limit_px,
              const AdjustmentLimits& limits) {
  if (fit.placements.empty()) return INFINITY;
  Block block = block_of(target, fit, soft_limit_px);
  const double cost_px2 = recto::adjust(block, limits);
  for (int index = 0; Camera & camera : fit.cameras) {
    camera.camera_from_world = block.cameras[index].camera_from_world;
    if (fit.solved_terms[index].any()) camera.lens = with_fold_limit(block.lenses[index].lens);
    ++index;
  }
  for (std::size_t index = 0; index < block.targets.size(); ++index)
    fit.placements[index].world_from_target = block.targets[index].world_from_target;
  return cost_px2;
}

}  // namespace recto::calibration
