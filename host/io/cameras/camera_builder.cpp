#include "host/io/cameras/camera_builder.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "host/base/text.hpp"

namespace recto {
namespace {

constexpr const char* calibrate_again = "Correct the file, or calibrate the camera again.";

// Admits a matrix that was rounded to four decimals.
constexpr double rotation_tolerance = 1e-3;

// OpenCV's model with all 14 terms. The last two tilt the sensor about x and then about y.
Distortion with_prism_and_tilt(std::span<const double> terms) {
  std::array<double, 14> k{};
  std::copy_n(terms.begin(), std::min(terms.size(), k.size()), k.begin());
  const BrownDistortion brown{.above = {k[0], k[1], k[4]},
                              .below = {k[5], k[6], k[7]},
                              .p1 = k[2],
                              .p2 = k[3],
                              .prism = {k[8], k[9], k[10], k[11]}};
  const Eigen::Matrix3d turn = rotation_by({0, -k[13], 0}) * rotation_by({-k[12], 0, 0});
  const Eigen::Matrix3d tilt =
      Eigen::Matrix3d{{turn(2, 2), 0, -turn(0, 2)}, {0, turn(2, 2), -turn(1, 2)}, {0, 0, 1}} * turn;
  return [=](const Eigen::Vector2d& ray) -> Eigen::Vector2d {
    return (tilt * brown(ray).homogeneous()).hnormalized();
  };
}

}  // namespace

CameraBuilder::CameraBuilder(const std::string& name, Location where)
    : camera_{.name = composed(name), .has_lens = false, .has_pose = false},
      where_(std::move(where)) {}

Error CameraBuilder::error_about(const std::string& problem, const std::string& remedy) const {
  const std::string subject =
      camera_.name.empty() ? "the camera" : fmt::format("camera \"{}\"", camera_.name);
  return {where_, fmt::format("{} {}", subject, problem), remedy};
}

void CameraBuilder::refuse(const std::string& problem, const std::string& remedy) const {
  throw error_about(problem, remedy);
}

void CameraBuilder::withhold(const std::string& problem, const std::string& remedy) {
  if (!withheld_) withheld_.emplace(problem, remedy);
}

void CameraBuilder::add_to(CameraFile& file) const {
  Camera& camera = file.cameras.emplace_back(camera_);
  if (withheld_) {
    camera.has_pose = false;
    file.refusals.emplace(camera.name, error_about(withheld_->first, withheld_->second));
  }
  if (!fit_) return;
  if (camera.has_pose)
    camera.camera_from_world = fit_->fitted_from_camera * camera_.camera_from_world;
  file.lens_fit_px = std::max(file.lens_fit_px.value_or(0), fit_->worst_px);
  file.lens_fit_reach = std::min(file.lens_fit_reach, fit_->reach);
}

void CameraBuilder::require_finite(std::span<const double> numbers, const char* part) const {
  if (std::all_of(numbers.begin(), numbers.end(), [](double x) { return std::isfinite(x); }))
    return;
  refuse(fmt::format("has NaN or infinity in its {}", part), calibrate_again);
}

void CameraBuilder::set_size(double width_px, double height_px) {
  if (!(width_px >= 0 && width_px < 1e9 && height_px >= 0 && height_px < 1e9)) {
    refuse(fmt::format("has an image of {} x {} px", width_px, height_px), calibrate_again);
  }
  camera_.width_px = static_cast<int>(std::lround(width_px));
  camera_.height_px = static_cast<int>(std::lround(height_px));
}

Lens<double> CameraBuilder::pinhole_from(std::span<const double> matrix) const {
  if (matrix.size() != 9 || matrix[3] != 0 || matrix[6] != 0 || matrix[7] != 0 || matrix[8] != 1) {
    refuse("has a matrix that is not [[fx, skew, cx], [0, fy, cy], [0, 0, 1]]",
           "Write it in that form. MATLAB's IntrinsicMatrix must be transposed.");
  }
  return {.fx = matrix[0], .fy = matrix[4], .cx = matrix[2], .cy = matrix[5], .skew = matrix[1]};
}

void CameraBuilder::require_sound(const Lens<double>& pinhole) const {
  const double fx = pinhole.fx, fy = pinhole.fy;
  require_finite(std::array{fx, fy, pinhole.cx, pinhole.cy, pinhole.skew}, "matrix");
  if (fx <= 0 || fy <= 0) {
    refuse(fmt::format("has a focal length of {} px", std::min(fx, fy)), calibrate_again);
  }
}

void CameraBuilder::set_lens(const Lens<double>& pinhole, std::span<const double> distortion,
                             bool fisheye) {
  require_sound(pinhole);
  Lens<double> lens = pinhole;
  lens.fisheye = fisheye;
  require_finite(distortion, "distortion");
  while (!distortion.empty() && distortion.back() == 0) {
    distortion = distortion.first(distortion.size() - 1);
  }
  if (const std::size_t most = fisheye ? 4 : 14; distortion.size() > most) {
    refuse(fmt::format("has more than {} distortion coefficients", most), calibrate_again);
  }
  const auto terms = fisheye ? std::vector{&lens.k1, &lens.k2, &lens.k3, &lens.k4}
                             : std::vector{&lens.k1, &lens.k2, &lens.p1, &lens.p2,
                                           &lens.k3, &lens.k4, &lens.k5, &lens.k6};
  if (distortion.size() > terms.size()) {
    fit_lens_to(pinhole, with_prism_and_tilt(distortion),
                "Calibrate it again without the thin-prism and tilt terms.");
    return;
  }
  for (std::size_t i = 0; i < distortion.size(); ++i) *terms[i] = distortion[i];
  camera_.lens = with_fold_limit(lens);
  camera_.has_lens = true;
}

void CameraBuilder::fit_lens_to(const Lens<double>& pinhole, const Distortion& distortion,
                                const std::string& remedy) {
  const Eigen::Vector2d size_px = camera_.width_px > 0
                                      ? Eigen::Vector2d(camera_.width_px, camera_.height_px)
                                      : Eigen::Vector2d(2 * pinhole.cx + 1, 2 * pinhole.cy + 1);
  require_sound(pinhole);
  std::optional<LensFit> fit;
  // High powers of the radius run wild in the corners, where few points held them.
  for (const double reach : {1.0, 0.95, 0.9}) {
    fit = fit_lens(pinhole, distortion, size_px, reach);
    if (!fit || fit->worst_px <= most_lens_fit_px) break;
  }
  if (!fit) {
    withhold("has a distortion that forms no image", calibrate_again);
  } else if (fit->worst_px > most_lens_fit_px) {
    withhold(fmt::format("has a lens model that recto can match only to {:.1f} px, not to {} px",
                         fit->worst_px, most_lens_fit_px),
             remedy);
  } else {
    fit_ = fit;
    camera_.lens = fit->lens;
    camera_.has_lens = true;
  }
}

void CameraBuilder::take_lens_of(const CameraBuilder& other) {
  set_size(other.camera_.width_px, other.camera_.height_px);
  camera_.lens = other.camera_.lens;
  camera_.has_lens = other.camera_.has_lens;
  fit_ = other.fit_;
  withheld_ = other.withheld_;
}

Eigen::Matrix3d CameraBuilder::rotation_from(std::span<const double> numbers) const {
  if (numbers.size() == 9) return Eigen::Matrix3d(numbers.data()).transpose();
  if (numbers.size() != 3) {
    refuse(fmt::format("has a rotation of {} numbers", numbers.size()),
           "Give a Rodrigues vector or a 3 x 3 matrix.");
  }
  return rotation_by(Eigen::Vector3d(numbers.data()));
}

void CameraBuilder::set_pose(std::span<const double> rotation,
                             std::span<const double> translation) {
  if (translation.size() != 3) {
    refuse(fmt::format("has a translation of {} numbers", translation.size()), "Give three.");
  }
  set_pose(rotation_from(rotation), Eigen::Vector3d(translation.data()));
}

void CameraBuilder::set_pose(const Eigen::Matrix3d& rotation, const Eigen::Vector3d& translation) {
  camera_.camera_from_world = make_pose(rotation, translation);
  require_finite({camera_.camera_from_world.data(), 12}, "pose");
  if (!(rotation * rotation.transpose()).isIdentity(rotation_tolerance)) {
    refuse("has a rotation matrix whose rows are not unit vectors at right angles",
           calibrate_again);
  }
  if (rotation.determinant() < 0) {
    refuse("has a mirror image for a rotation", "Give the poses in right-handed axes.");
  }
  camera_.has_pose = true;
}

void CameraBuilder::set_projection(const Eigen::Matrix<double, 3, 4>& pixels_from_world) {
  const Eigen::Vector3d across = pixels_from_world.block<1, 3>(0, 0);
  const Eigen::Vector3d down = pixels_from_world.block<1, 3>(1, 0);
  if (!(across.cross(down).norm() > 1e-9 * across.norm() * down.norm()) ||
      pixels_from_world.row(2).isZero(0)) {
    refuse("has coefficients that form no image", calibrate_again);
  }
  camera_.camera_from_world = pixels_from_world;
  camera_.has_pose = true;
}

}  // namespace recto
