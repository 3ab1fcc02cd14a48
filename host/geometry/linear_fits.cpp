#include "host/geometry/linear_fits.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "host/geometry/block_model.hpp"

namespace recto {
namespace {

void add_check(LinearFit& fit, const LinearMark& check, double noise_px) {
  if (check.rows.rightCols<1>().norm() <= far_check_px(noise_px, fit.usual_px))
    fit.checks.push_back(check);
}

Eigen::Vector<double, 5> lens_freedom_of(LensTerms terms) {
  const auto if_solved = [&](LensTerms group, double sigma) {
    return (terms & group).any() ? sigma : 0;
  };
  const double centre = lens_prior(terms).sigma[2];
  return {if_solved(k1_term, usual_k1), if_solved(k2_term, usual_k2), if_solved(focal_term, 1),
          centre, centre};
}

LinearMark linear_mark(const Camera& camera, const Pivot& pivot, const SpaceMatch& match,
                       const PhotoPoint& at, int width_px, int height_px) {
  LinearMark mark{lens_rows(at.px, width_px, height_px), match.point};
  mark.rows.leftCols<8>() = MovingPose(camera.camera_from_world, pivot, camera.is_homography)
                                .px_by_step(at.px_by_seen, match.in_world);
  mark.rows.rightCols<1>() = at.px - match.in_photo;
  return mark;
}

}  // namespace

LinearMark LinearHomography::mark(const PlaneMatch& match) const {
  return linear_mark(view.camera, view.pivot,
                     {{match.on_plane.x(), match.on_plane.y(), 0}, match.in_photo, match.point},
                     view.camera.project(match.on_plane), width_px, height_px);
}

FitProbe LinearHomography::probe(const Eigen::Vector2d& on_plane) const {
  const PhotoPoint at = view.camera.project(on_plane);
  const SpaceMatch exact{{on_plane.x(), on_plane.y(), 0}, at.px};
  return {linear_mark(view.camera, view.pivot, exact, at, width_px, height_px).rows,
          at.px_by_plane.inverse()};
}

LinearFit linear_fit(const PlaneFit& fit, std::span<const PlaneMatch> control,
                     std::span<const PlaneMatch> checks, int width_px, int height_px) {
  const HomographyFit& homography = fit.homography.value();
  const LinearHomography linear{homography.view, width_px, height_px};
  const LensEstimate* estimate = fit.lens_estimate.get();
  const LensModel model = estimate != nullptr ? estimate->model : LensModel::none;
  LinearFit result{.lens_freedom = lens_freedom_of(terms_of(model) & ~focal_term),
                   .lens_is_given = estimate == nullptr || estimate->policy == LensPolicy::none,
                   .usual_px = usual_noise_px(width_px, height_px)};
  if (fit.other_views) result.other_photos = *fit.other_views;
  for (const PlaneMatch& match : matches_without(control, fit.blunders.left_out))
    result.control.push_back(linear.mark(match));
  for (const PlaneMatch& match : checks)
    add_check(result, linear.mark(match), homography.noise_px());
  return result;
}

std::optional<LinearMark> LinearCamera::mark(const SpaceMatch& match) const {
  const PhotoPoint at = project(camera.lens, camera.camera_from_world, match.in_world);
  if (!at.in_front || !at.unfolded) return std::nullopt;
  LinearMark mark =
      linear_mark(camera, {centre_of(camera)}, match, at, camera.width_px, camera.height_px);
  if (model == LensModel::projective) {
    // Skew and aspect take the two columns that a pose leaves.
    mark.rows.middleCols<2>(6) = at.normalised.y() * Eigen::Matrix2d::Identity();
  }
  return mark;
}

std::optional<FitProbe> LinearCamera::probe(const Eigen::Vector3d& point) const {
  const std::optional<LinearMark> at = mark({point, Eigen::Vector2d::Zero()});
  if (!at) return std::nullopt;
  return FitProbe{at->rows, at->rows.middleCols<2>(3).inverse()};
}

LinearFit linear_fit(const Resection& fit, std::span<const SpaceMatch> control,
                     std::span<const SpaceMatch> checks) {
  const Camera& camera = fit.camera.value();
  const LinearCamera linear{camera, fit.model};
  LinearFit result{.lens_freedom = lens_freedom_of(terms_of(fit.model)),
                   .lens_is_given = fit.model == LensModel::none,
                   .usual_px = usual_noise_px(camera.width_px, camera.height_px)};
  for (const SpaceMatch& match : matches_without(control, fit.left_out)) {
    if (const auto mark = linear.mark(match)) result.control.push_back(*mark);
  }
  for (const SpaceMatch& match : checks) {
    if (const auto mark = linear.mark(match)) add_check(result, *mark, fit.rms_px);
  }
  return result;
}

double far_check_px(double noise_px, double usual_px) { return 10 * std::max(noise_px, usual_px); }

}  // namespace recto
