#include "host/geometry/homography.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>

#include "host/geometry/degeneracy.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

// Takes the three axes and (1, 1, 1) to four points.
Eigen::Matrix3d projective_basis(std::span<const PlaneMatch> four,
                                 Eigen::Vector2d PlaneMatch::*side) {
  Eigen::Matrix3d corners;
  for (int i = 0; i < 3; ++i) corners.col(i) = (four[i].*side).homogeneous();
  const Eigen::Vector3d weights = corners.inverse() * (four[3].*side).homogeneous();
  return corners * weights.asDiagonal();
}

Eigen::Matrix3d solve_linear(std::span<const PlaneMatch> matches) {
  // The closed form is the same solution, and fifty times faster: blunder searches call it often.
  if (matches.size() == 4) {
    return projective_basis(matches, &PlaneMatch::in_photo) *
           projective_basis(matches, &PlaneMatch::on_plane).inverse();
  }
  Eigen::MatrixXd equations = Eigen::MatrixXd::Zero(2 * std::ssize(matches), 9);
  for (int i = 0; i < std::ssize(matches); ++i) {
    const Eigen::RowVector3d from = matches[i].on_plane.homogeneous().transpose();
    for (int axis = 0; axis < 2; ++axis) {
      equations.block<1, 3>(2 * i + axis, 3 * axis) = from;
      equations.block<1, 3>(2 * i + axis, 6) = -matches[i].in_photo[axis] * from;
    }
  }
  if (!equations.allFinite()) return Eigen::Matrix3d::Zero();
  return Eigen::Matrix3d::Map(null_vector(equations).data()).transpose();
}

std::optional<Fit> fit_plane_view(std::span<const PlaneMatch> matches, const Lens<double>& lens,
                                  const LensFreedom& freedom) {
  const MarkedPhoto photo{homography_camera(linear_homography(matches, lens), lens),
                          in_space(matches)};
  return fit_photos({&photo, 1}, freedom);
}

std::vector<PlaneMatch> on_plane(std::span<const SpaceMatch> matches) {
  std::vector<PlaneMatch> flat;
  flat.reserve(matches.size());
  for (const SpaceMatch& match : matches)
    flat.push_back({match.in_world.head<2>(), match.in_photo, match.point});
  return flat;
}

}  // namespace

Eigen::Matrix3d linear_homography(std::span<const PlaneMatch> matches, const Lens<double>& lens) {
  std::vector<PlaneMatch> unit(matches.begin(), matches.end());
  for (PlaneMatch& match : unit) match.in_photo = ray_of(lens, match.in_photo).head<2>();
  const Eigen::Matrix3d unit_from_plane = unit_similarity(unit, &PlaneMatch::on_plane);
  const Eigen::Matrix3d unit_from_camera = unit_similarity(unit, &PlaneMatch::in_photo);
  for (PlaneMatch& match : unit) {
    match.on_plane = (unit_from_plane * match.on_plane.homogeneous()).head<2>();
    match.in_photo = (unit_from_camera * match.in_photo.homogeneous()).head<2>();
  }
  const Eigen::Matrix3d between = solve_linear(unit);
  // The division makes w = 1 at the centroid of the matches.
  return unit_from_camera.inverse() * (between / between(2, 2)) * unit_from_plane;
}

std::optional<HomographyFit> fit_homography(std::span<const PlaneMatch> matches,
                                            const Lens<double>& lens) {
  if (matches.size() < 4) return std::nullopt;
  const std::optional<Fit> adjusted = fit_plane_view(matches, lens, {});
  if (!adjusted) return std::nullopt;

  HomographyFit fit{.view = adjusted->cameras[0],
                    .redundancy = 2 * static_cast<int>(matches.size()) - 8};
  for (const PlaneMatch& match : matches) {
    fit.residuals_px.emplace_back(fit.view.camera.project(match.on_plane).px - match.in_photo);
  }
  return fit;
}

Blunders find_blunders(std::span<const PlaneMatch> matches, const Lens<double>& lens,
                       const LensFreedom& freedom) {
  const auto solve = [&](PhotoModel::Marks four) {
    return std::vector{homography_camera(linear_homography(on_plane(four), lens), lens)};
  };
  const auto fit = [&](PhotoModel::Marks marks) {
    const std::vector<PlaneMatch> flat = on_plane(marks);
    return find_degeneracy(flat) ? std::nullopt : fit_plane_view(flat, lens, freedom);
  };
  return find_blunders(in_space(matches), {8, 4, 4, freedom.noise_px, solve, fit});
}

Eigen::Matrix3d unit_similarity(std::span<const PlaneMatch> matches,
                                Eigen::Vector2d PlaneMatch::*side) {
  Eigen::Vector2d centre = Eigen::Vector2d::Zero();
  for (const PlaneMatch& match : matches) centre += match.*side / matches.size();
  double squares = 0;
  for (const PlaneMatch& match : matches) squares += (match.*side - centre).squaredNorm();
  const double scale = std::sqrt(matches.size() / squares);
  return Eigen::Matrix3d{
      {scale, 0, -scale * centre.x()}, {0, scale, -scale * centre.y()}, {0, 0, 1}};
}

}  // namespace recto
