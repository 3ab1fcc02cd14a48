#include "host/detect/detail/patch_fit.hpp"

#include <Eigen/LU>
#include <cmath>

#include "host/base/stop.hpp"
#include "host/detect/detail/hypotheses.hpp"
#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

struct PatchSearch {
  std::vector<PlaneMatch> matches;  // Each one's `point` is its index here.
  std::vector<double> correlations, steps_px;
  int in_view = 0;
};

PatchSearch search_patches(const PatchLevel& reference, const Lens<double>& lens,
                           const GreyPyramid& photo, const Camera& start) {
  PatchSearch search;
  for (const Patch& patch : reference.patches) {
    const Eigen::Vector2d on_plane = normalised(lens, patch.centre_px);
    const PhotoPoint expected = start.project(on_plane);
    const Eigen::Matrix2d reference_px_by_plane =
        homography_camera(Eigen::Matrix3d::Identity(), lens).project(on_plane).px_by_plane;
    const Eigen::Matrix2d axes_px =
        expected.px_by_plane * reference_px_by_plane.inverse() * level_step(reference.level);
    const double step_px = std::sqrt(axes_px.determinant());
    // Also false for a mirrored patch, whose step is not a number.
    const bool has_detail = step_px > 0.3;
    if (!expected.in_front || !expected.unfolded || !has_detail) continue;

    const int level = std::clamp<double>(std::round(std::log2(step_px)), 0, photo.top_level());
    const PatchPlace place{expected.px / level_step(level), axes_px / level_step(level)};
    if (!is_in_view(photo[level], place)) continue;
    ++search.in_view;
    if (const std::optional<FoundPatch> found = find_patch(patch, photo[level], place)) {
      search.matches.push_back(
          {on_plane, found->centre * level_step(level), int(search.matches.size())});
      search.correlations.push_back(found->correlation);
      search.steps_px.push_back(step_px);
    }
  }
  return search;
}

// Those within 1.5 patch pixels of the mapping, and within three times the median residual of
// these.
std::vector<PlaneMatch> agreeing(std::vector<PlaneMatch> matches, const Camera& mapping,
                                 double step_px) {
  const auto keep_within = [&](double limit_px) {
    std::erase_if(matches, [&](const PlaneMatch& match) {
      return !(residual_px(mapping, match) <= limit_px);
    });
  };
  keep_within(1.5 * step_px);
  if (matches.empty()) return matches;
  std::vector<double> residuals_px;
  residuals_px.reserve(matches.size());
  for (const PlaneMatch& match : matches) residuals_px.push_back(residual_px(mapping, match));
  keep_within(std::max(3 * lower_median(residuals_px), 0.1 * step_px));
  return matches;
}

double largest_cofactor(const HomographyFit& fit, std::span<const Eigen::Vector2d> points) {
  double cofactor = 0;
  for (const Eigen::Vector2d& point : points)
    cofactor = std::max(cofactor, fit.cofactor_at(point).trace());
  return cofactor;
}

// The covariance of each residual with that of the nearest patch, for one coordinate. Noise has
// none; relief and an unknown lens have. Patches that were left out count, since they show most.
double shared_variance_px2(std::span<const PlaneMatch> matches, const Camera& mapping) {
  std::vector<Eigen::Vector2d> residuals;
  residuals.reserve(matches.size());
  for (const PlaneMatch& match : matches)
    residuals.emplace_back(mapping.project(match.on_plane).px - match.in_photo);
  double sum = 0;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const auto nearest = std::ranges::min_element(matches, {}, [&](const PlaneMatch& other) {
      return &other == &matches[i] ? INFINITY
                                   : (other.in_photo - matches[i].in_photo).squaredNorm();
    });
    sum += residuals[i].dot(residuals[nearest - matches.begin()]);
  }
  return std::max(0.0, sum / double(2 * matches.size()));
}

}  // namespace

double PatchFit::sigma_px(std::span<const Eigen::Vector2d> points) const {
  return std::sqrt(largest_cofactor(homography, points) * homography.view.squared_error_px2 /
                   homography.redundancy);
}

PatchFit::Sigmas PatchFit::full_sigmas(std::span<const Eigen::Vector2d> points) const {
  // Interpolation shifts all patches alike where the photos differ only by a shift.
  constexpr double bias_of_step = 0.02;
  const double of_noise_px = std::hypot(sigma_px(points), bias_of_step * step_px);
  const double shared_px2 = shared_variance_px2(found, mapping());
  // A smooth error counts as one measurement, however many patches share it.
  const double growth =
      double(homography.residuals_px.size()) * largest_cofactor(homography, points);
  return {std::hypot(of_noise_px, std::sqrt(growth * shared_px2)),
          std::hypot(of_noise_px, std::sqrt(2 * shared_px2))};
}

std::optional<PatchFit> fit_patches(const PatchLevel& reference, const Lens<double>& reference_lens,
                                    const GreyPyramid& photo, const Camera& start) {
  throw_if_stopped();
  const PatchSearch search = search_patches(reference, reference_lens, photo, start);
  if (search.matches.size() < least_patch_matches) return std::nullopt;
  PatchFit fit;
  fit.step_px = lower_median(search.steps_px);
  fit.found = search.matches;
  const auto consensus = find_consensus(search.matches, start.lens, fit.step_px);
  if (!consensus) return std::nullopt;

  std::vector<PlaneMatch> kept;
  for (int round = 0; round < 3; ++round) {
    kept = agreeing(search.matches, round == 0 ? *consensus : fit.mapping(), fit.step_px);
    if (kept.size() < least_patch_matches) return std::nullopt;
    const std::optional<HomographyFit> homography = fit_homography(kept, start.lens);
    if (!homography) return std::nullopt;
    fit.homography = *homography;
  }
  std::vector<double> correlations;
  correlations.reserve(kept.size());
  for (const PlaneMatch& match : kept) correlations.push_back(search.correlations[match.point]);
  fit.correlation = lower_median(correlations);
  fit.matched_share = double(kept.size()) / reference.patches.size();
  fit.share_of_view = double(kept.size()) / search.in_view;
  return fit;
}

}  // namespace recto
