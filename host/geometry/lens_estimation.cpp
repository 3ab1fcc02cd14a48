#include "host/geometry/lens_estimation.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "host/geometry/homography.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

// A richer model has to predict clearly better. On a plane that goes the more where few points
// leave room for luck: their relief can pass for distortion, and it repeats in every photo.
double needed_error_px(double before_px, bool is_plane, int redundancy, int points) {
  if (!is_plane) return 0.97 * before_px - 0.005;
  return before_px * std::exp(-0.05 - 2.0 / std::min(redundancy, 2 * points - 8)) - 0.01;
}

// A mark's residual and its Jacobian by the lens, were its photo fitted without it.
struct SparedMark {
  Eigen::Vector2d residual_px;
  PixelByLens px_by_lens;
  Eigen::Matrix2d weight;  // How well the photo's other marks place it: from 0 to the identity.
};

// The marks that are left out together. A point leaves all photos at once, because its relief and
// its survey error repeat in each, unless four marks would then be all that most photos have.
std::map<int, std::vector<SparedMark>> spare_marks(std::span<const MarkedPhoto> photos,
                                                   const Fit& fit) {
  const auto has_five = [](const MarkedPhoto& photo) { return photo.matches.size() == 5; };
  const bool by_point = 2 * std::ranges::count_if(photos, has_five) < std::ssize(photos);
  std::map<int, std::vector<SparedMark>> spared;
  for (std::size_t i = 0; i < photos.size(); ++i) {
    for (const SpaceMatch& match : photos[i].matches) {
      const Prediction at = fit.cameras[i].predict(match.in_world);
      const Eigen::Matrix2d weight = (1 + 1e-9) * Eigen::Matrix2d::Identity() - at.cofactor;
      const Eigen::Matrix2d growth = weight.inverse();
      const int fold = by_point ? match.point : static_cast<int>(spared.size());
      spared[fold].push_back(
          {growth * (at.point.px - match.in_photo), growth.lazyProduct(at.px_by_lens), weight});
    }
  }
  return spared;
}

// Cross-validation to first order, which needs no further fits. Errors are weighted by how well the
// other marks surround the point, or the score would be that of a few extrapolated corners.
double left_out_rms_px(std::span<const MarkedPhoto> photos, const Fit& fit) {
  Eigen::MatrixXd normal = fit.cofactor;
  for (int term = 0; term < lens_term_count; ++term) {
    if (normal(term, term) == 0) normal(term, term) = 1;
  }
  if (!invert_in_place(normal)) return INFINITY;
  double squares = 0, weights = 0;
  for (const auto& [fold, marks] : spare_marks(photos, fit)) {
    Eigen::MatrixXd rest = normal, gradient = LensVector::Zero();
    for (const SparedMark& mark : marks) {
      for (int i = 0; i < lens_term_count; ++i) {
        if (fit.cofactor(i, i) == 0) continue;
        const Eigen::Vector2d weighted = mark.weight * mark.px_by_lens.col(i);
        gradient(i, 0) += weighted.dot(mark.residual_px);
        for (int j = 0; j <= i; ++j)
          rest(i, j) -= fit.cofactor(j, j) == 0 ? 0 : weighted.dot(mark.px_by_lens.col(j));
      }
    }
    const auto change = solve_positive_definite(std::move(rest), std::move(gradient));
    if (!change) return INFINITY;
    for (const SparedMark& mark : marks) {
      const Eigen::Vector2d error =
          mark.residual_px + mark.px_by_lens.lazyProduct(LensVector::Map(change->data()));
      squares += error.dot(mark.weight * error);
      weights += mark.weight.trace() / 2;
    }
  }
  return std::sqrt(squares / weights);
}

// Carries the photos' cameras on to the model's solution. The prior is weighed by the noise that
// remains, so exact marks give the exact lens.
std::optional<Fit> adjust_lens(std::vector<MarkedPhoto>& photos, LensFreedom& freedom,
                               int redundancy) {
  std::optional<Fit> fit;
  for (int round = 0; round < 4; ++round) {
    fit = fit_photos(photos, freedom);
    if (!fit) break;
    for (std::size_t i = 0; i < photos.size(); ++i) photos[i].camera = fit->cameras[i].camera;
    freedom.noise_px = std::max(1e-3, std::sqrt(fit->squared_error_px2 / redundancy));
  }
  return fit;
}

double outermost_radius(std::span<const MarkedPhoto> photos) {
  double radius = 0;
  for (const auto& [camera, matches] : photos) {
    for (const SpaceMatch& match : matches) {
      const PhotoPoint point = project(camera.lens, camera.camera_from_world, match.in_world);
      radius = std::max(radius, point.normalised.norm());
    }
  }
  return radius;
}

std::vector<LensModel> models_to_try(bool is_plane, LensPolicy policy) {
  using enum LensModel;
  if (is_plane) return {none, k1, k1_k2, k1_k2_centre, k1_k2_k3_centre};
  if (policy == LensPolicy::none) return {focal, projective};
  if (policy == LensPolicy::estimate) return {k1, k1_k2, k1_k2_centre, k1_k2_k3_centre};
  return {focal, k1, k1_k2, k1_k2_centre, k1_k2_k3_centre, projective};
}

}  // namespace

LensChoice choose_lens(std::vector<MarkedPhoto> photos, int width_px, int height_px,
                       LensPolicy policy) {
  const bool is_plane = photos[0].camera.is_homography;
  std::set<int> points;
  int spare = 0;
  for (const MarkedPhoto& photo : photos) {
    spare += 2 * int(photo.matches.size()) - (is_plane ? 8 : 6);
    for (const SpaceMatch& match : photo.matches) points.insert(match.point);
  }
  LensChoice best;
  LensFreedom freedom{.width_px = width_px, .height_px = height_px};
  double best_error_px = INFINITY;
  for (const LensModel model : models_to_try(is_plane, policy)) {
    // With one point left out, the others must still outnumber the unknowns.
    const LensTerms terms = is_plane ? terms_of(model) & ~focal_term : terms_of(model);
    const int redundancy = spare - int(terms.count());
    const bool is_forced = !best.fit || (policy == LensPolicy::estimate && model == LensModel::k1);
    if (redundancy < (is_forced ? 1 : 3)) continue;
    freedom.model = model;
    std::optional<Fit> fit = adjust_lens(photos, freedom, redundancy);
    if (!fit) break;
    const double error_px = left_out_rms_px(photos, *fit);
    best.trials.push_back({model, error_px});

    const double reach = outermost_radius(photos);
    if (reach * reach > with_fold_limit(photos[0].camera.lens).max_r2) continue;
    if (!is_forced &&
        !(error_px < needed_error_px(best_error_px, is_plane, redundancy, int(points.size()))))
      continue;
    best_error_px = error_px;
    best.model = model, best.fit = std::move(fit), best.reach = reach;
  }
  return best;
}

LensEstimate estimate_lens(const std::vector<std::vector<PlaneMatch>>& views, int width_px,
                           int height_px, LensPolicy policy) {
  LensEstimate estimate{policy};
  if (policy == LensPolicy::none) return estimate;
  std::vector<MarkedPhoto> sample;
  for (const std::span<const PlaneMatch> matches : views) {
    if (matches.size() <= 4) continue;
    const auto fit = fit_homography(matches, nominal_lens(width_px, height_px));
    if (!fit) continue;
    sample.push_back({fit->view.camera, in_space(matches)});
    ++estimate.views, estimate.marks += int(matches.size());
  }
  if (sample.empty()) return estimate;

  const LensChoice choice = choose_lens(std::move(sample), width_px, height_px, policy);
  estimate.trials = choice.trials;
  if (!choice.fit || choice.model == LensModel::none) return estimate;
  estimate.model = choice.model;
  estimate.lens = with_fold_limit(choice.fit->cameras[0].camera.lens);
  estimate.reach = choice.reach;
  return estimate;
}

}  // namespace recto
