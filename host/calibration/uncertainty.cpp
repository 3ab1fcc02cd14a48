#include "host/calibration/uncertainty.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "host/calibration/adjustment.hpp"
#include "host/calibration/diagnosis.hpp"
#include "host/calibration/lens_choice.hpp"
#include "host/calibration/linear_rig.hpp"

namespace recto::calibration {
namespace {

// Each fold counts by its ratio, so that none which is hard to predict outweighs the rest.
bool predicts_better(const LinearRig::Solution& richer, const LinearRig::Solution& plainer,
                     double least_standard_errors) {
  const double count = double(richer.fold_errors_px2.size()), floor = std::pow(richer.noise_px, 2);
  double sum = 0, squares = 0;
  for (std::size_t fold = 0; fold < richer.fold_errors_px2.size(); ++fold) {
    const double gain =
        std::log((plainer.fold_errors_px2[fold] + floor) / (richer.fold_errors_px2[fold] + floor));
    sum += gain, squares += gain * gain;
  }
  return sum > least_standard_errors * std::sqrt(std::max(0.0, squares - sum * sum / count));
}

// In standard errors. The terms that few lenses need must do more to be believed.
double proof_for(LensTerms terms) {
  if ((terms & (focal_term | k1_term | centre_terms)).any()) return 0.5;
  return terms == k2_term ? 1 : 1.5;
}

// Takes those terms of every lens back to the means of their priors.
void hold_terms(const RigFit& fit, const LinearRig& rig, LensTerms terms, LinearRig::Held& held) {
  for (int index = 0; index < std::ssize(fit.cameras); ++index) {
    const Camera& camera = fit.cameras[index];
    for (int term = fit.belief_of(index) ? 0 : 1; term < lens_term_count; ++term) {
      const std::optional<int> column = rig.lens_column(index, term);
      if (!column || !terms[term]) continue;
      held[*column] = lens_prior(fit, index).mean[term] -
                      LensScale(camera.width_px, camera.height_px).terms_of(camera.lens)[term];
    }
  }
}

// The groups of terms with which the cameras predict frames and points better that were left out of
// the adjustment. A radial term stays below any distortion that does. The focal length is tested
// only in lenses that were given.
LensTerms admitted_terms(const RigFit& fit, const LinearRig& rig, LinearRig::Solution solution) {
  LensTerms admitted;
  LinearRig::Held held;
  for (const LensTermGroup& group : lens_term_groups | std::views::reverse) {
    LinearRig::Held more = held;
    hold_terms(fit, rig, group.terms, more);
    if (more.size() == held.size()) continue;
    const bool is_below_admitted_term =
        (group.terms == k2_term && (admitted & k3_term).any()) ||
        (group.terms == k1_term && (admitted & (k2_term | tangential_terms)).any());
    std::optional<LinearRig::Solution> plainer;
    if (!is_below_admitted_term) plainer = rig.solve(more);
    if (!plainer || predicts_better(solution, *plainer, proof_for(group.terms))) {
      admitted |= group.terms;
    } else {
      held = std::move(more), solution = std::move(*plainer);
    }
  }
  return admitted;
}

// The standard deviation of the distance between two cameras, as a share of it, for the least
// certain pair.
double worst_distance_sigma(const RigFit& fit, const Eigen::MatrixXd& covariance) {
  double worst = 0;
  const int count = int(fit.cameras.size());
  for (int one = 0; one < count; ++one) {
    for (int other = 0; other < one; ++other) {
      const Eigen::Vector3d apart = centre_of(fit.cameras[one]) - centre_of(fit.cameras[other]);
      // The Jacobian of the distance, times itself, by the two cameras' turns and shifts.
      std::vector<std::pair<int, double>> jacobian;
      for (const int camera : {one, other}) {
        const Pose& pose = fit.cameras[camera].camera_from_world;
        const Eigen::Vector3d turned = (camera == one ? 1 : -1) * (pose.leftCols<3>() * apart);
        const Eigen::Vector3d by_turn = cross_matrix(pose.col(3)) * turned;
        const int first = lens_term_count * count + PoseStep::SizeAtCompileTime * camera;
        for (int i = 0; i < 6; ++i)
          jacobian.emplace_back(first + i, i < 3 ? by_turn[i] : -turned[i - 3]);
      }
      double variance = 0;
      for (const auto& [row, left] : jacobian) {
        for (const auto& [column, right] : jacobian)
          variance += left * covariance(row, column) * right;
      }
      worst = std::max(worst, std::sqrt(variance) / apart.squaredNorm());
    }
  }
  return worst;
}

}  // namespace

void assess_lenses(Calibration& result) {
  const Target& target = result.recording.target;
  RigFit& fit = result.fit;
  const LinearRig rig(target, fit);
  const std::optional<LinearRig::Solution> solution = rig.solve();
  if (!solution) throw undetermined_error(target, fit);
  const Eigen::MatrixXd covariance = rig.covariance(*solution);
  for (int camera = 0; camera < std::ssize(fit.cameras); ++camera) {
    const LensVector& sigmas = result.lens_sigmas.emplace_back(
        covariance.diagonal().segment<lens_term_count>(lens_term_count * camera).cwiseSqrt());
    result.focal_sigmas_px.push_back(fit.cameras[camera].lens.fx * sigmas[0]);
  }
  result.distance_sigma = worst_distance_sigma(fit, covariance);
  require_firm_result(result);
  simplify_lenses(target, fit, admitted_terms(fit, rig, *solution));
}

void leave_out(Calibration& result, std::span<const int> frames) {
  result.left_out_placements = result.fit.placements;
  RigFit adjusted = result.fit;
  std::erase_if(adjusted.placements, [&](const Placement& placement) {
    return !std::ranges::binary_search(frames, placement.frame);
  });
  const LinearRig rig(result.recording.target, adjusted);
  const std::optional<LinearRig::Solution> solution = rig.solve();
  if (!solution) throw undetermined_error(result.recording.target, result.fit);
  result.distance_sigma = std::max(
      result.distance_sigma, worst_distance_sigma(adjusted, rig.jackknife_covariance(*solution)));
  RigFit moved = rig.as_left_out(*solution);
  for (Placement& placement : moved.placements) {
    *std::ranges::lower_bound(result.left_out_placements, placement.frame, {}, &Placement::frame) =
        std::move(placement);
  }
  result.left_out_points = std::move(moved.points);
}

}  // namespace recto::calibration
