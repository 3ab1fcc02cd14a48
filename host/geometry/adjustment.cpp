#include "host/geometry/adjustment.hpp"

#include <algorithm>
#include <cmath>

#include "host/geometry/normal_equations.hpp"

namespace recto {
namespace {

// Even Gauss-Newton steps keep some, so that an unknown which is all but open does no harm.
constexpr double least_damping = 1e-12;

double descend(BlockModel& model, const AdjustmentLimits& limits) {
  Eigen::VectorXd unknowns = Eigen::VectorXd::Zero(model.size());
  double damping = least_damping;
  std::optional<ReducedSystem> at = normal_equations(model, unknowns, damping);
  for (int count = 0; at && count < limits.most_steps && damping < 1e4; ++count) {
    Eigen::VectorXd moved = unknowns + at->step;
    if (at->expected_gain_px2 < limits.least_gain * at->cost_px2 + 1e-14) {
      if (damping > 1e-6) break;  // A larger step has failed, and so might this one.
      model.move_to(moved);
      return std::max(0.0, at->cost_px2 - at->expected_gain_px2);
    }
    const double less = std::max(least_damping, damping / 10);
    std::optional<ReducedSystem> next = normal_equations(model, moved, less);
    // A step that bends a long block is right in the large and raises the cost by what it spoils in
    // the small, which the next steps mend.
    for (int more = 0; more < 3 && model.is_joint() && next && next->cost_px2 >= at->cost_px2;
         ++more) {
      const double spoilt_px2 = next->cost_px2;
      next = normal_equations(model, moved += next->step, less);
      if (next && next->cost_px2 >= spoilt_px2) break;
    }
    if (next && next->cost_px2 < at->cost_px2) {
      unknowns.swap(moved), at.swap(next), damping = less;
    } else {
      damping = std::max(model.is_joint() ? 1e-9 : 1e-5, 30 * damping);
      at = normal_equations(model, unknowns, damping);
    }
  }
  model.move_to(unknowns);
  return at ? at->cost_px2 : INFINITY;
}

AdjustedCamera adjusted_camera(const BlockModel& model, const ReducedSystem& at, int index) {
  const BlockCamera& given = model.block().cameras[index];
  AdjustedCamera result{model.block().camera(index), given.pivot, at.squared_errors_px2[index]};
  const Unknowns &pose = model.of_camera(index), &lens = model.of_lens(given.lens);
  if (lens.count > 0) result.step_by_lens.setZero(8, lens_term_count);
  for (int i = 0; i < pose.count; ++i) {
    const int row = pose.first - model.shared_size() + i;
    for (int j = 0; j < pose.count; ++j)
      result.cofactor(pose.index[i], pose.index[j]) = at.own_cofactors(row, j);
    for (int j = 0; j < lens.count; ++j)
      result.step_by_lens(pose.index[i], lens.index[j]) = at.by_shared(row, lens.first + j);
  }
  return result;
}

Pivot pivot_of(std::span<const SpaceMatch> matches) {
  Pivot pivot{.radius = 0};
  const double share = 1.0 / double(matches.size());
  for (const SpaceMatch& match : matches) pivot.centre += share * match.in_world;
  for (const SpaceMatch& match : matches)
    pivot.radius += share * (match.in_world - pivot.centre).squaredNorm();
  pivot.radius = std::sqrt(pivot.radius);
  return pivot;
}

}  // namespace

double adjust(Block& block, const AdjustmentLimits& limits) {
  BlockModel model(block);
  if (model.is_joint() && !block.targets.empty()) return adjust_with_ceres(block, limits);
  const double cost_px2 = descend(model, limits);
  model.write_to(block);
  return cost_px2;
}

Prediction AdjustedCamera::predict(const Eigen::Vector3d& point) const {
  Prediction at{project(camera.lens, camera.camera_from_world, point)};
  const PixelByPose by_step = MovingPose(camera.camera_from_world, pivot, camera.is_homography)
                                  .px_by_step(at.point.px_by_seen, point);
  const PixelByPose weighted = by_step.lazyProduct(cofactor);
  at.cofactor = weighted.lazyProduct(by_step.transpose());
  if (step_by_lens.cols() == 0) return at;
  at.px_by_lens = LensScale(camera.width_px, camera.height_px).px_by_terms(camera.lens, at.point);
  for (int term = 0; term < lens_term_count; ++term)
    at.px_by_lens.col(term) += by_step.lazyProduct(step_by_lens.col(term));
  return at;
}

std::optional<Fit> assess(const Block& block) {
  BlockModel model(block);
  const std::optional<ReducedSystem> at =
      normal_equations(model, Eigen::VectorXd::Zero(model.size()), 0);
  if (!at) return std::nullopt;
  Fit fit{.cost_px2 = at->cost_px2};
  std::vector<int> places(model.shared_size());  // Of the shared unknowns in the cofactor.
  int size = 0;
  const auto place = [&](const Unknowns& part, int width) {
    for (int i = 0; i < part.count; ++i) places[part.first + i] = size + part.index[i];
    size += width;
  };
  for (int lens = 0; lens < std::ssize(block.lenses); ++lens)
    place(model.of_lens(lens), lens_term_count);
  for (int camera = 0; camera < std::ssize(block.cameras); ++camera) {
    fit.squared_error_px2 += at->squared_errors_px2[camera];
    if (model.is_joint()) place(model.of_camera(camera), PoseStep::SizeAtCompileTime);
    if (!model.has_free_bodies()) fit.cameras.push_back(adjusted_camera(model, *at, camera));
  }
  fit.cofactor.setZero(size, size);
  Eigen::VectorXd column(places.size());
  for (int i = 0; i < column.size(); ++i) {
    column.setUnit(i);
    at->shared_factor.solve(column.data());
    for (int j = 0; j < column.size(); ++j) fit.cofactor(places[j], places[i]) = column[j];
  }
  return fit;
}

Block block_of(std::span<const MarkedPhoto> photos, const LensFreedom& freedom) {
  const Camera& first = photos[0].camera;
  LensTerms terms = terms_of(freedom.model);
  if (first.is_homography) terms &= ~focal_term;
  BlockLens lens{first.lens, freedom.width_px, freedom.height_px, lens_prior(terms)};
  if (terms.any())
    lens.lens = LensScale(lens.width_px, lens.height_px).restricted(lens.lens, terms);

  Block block{.lenses = {lens}, .noise_px = freedom.noise_px};
  block.points.reserve(photos.size() * photos[0].matches.size());
  block.observations.reserve(block.points.capacity());
  for (const auto& [camera, matches] : photos) {
    for (const SpaceMatch& match : matches) {
      block.observations.push_back(
          {int(block.cameras.size()), int(block.points.size()), match.in_photo});
      block.points.push_back({match.in_world});
    }
    block.cameras.push_back({.camera_from_world = camera.camera_from_world,
                             .is_homography = camera.is_homography,
                             .pivot = pivot_of(matches)});
  }
  return block;
}

std::optional<Fit> fit_photos(std::span<const MarkedPhoto> photos, const LensFreedom& freedom) {
  Block block = block_of(photos, freedom);
  return std::isfinite(adjust(block)) ? assess(block) : std::nullopt;
}

}  // namespace recto
