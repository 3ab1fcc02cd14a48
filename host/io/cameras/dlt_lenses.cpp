#include "host/io/cameras/dlt_lenses.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "host/base/clutter.hpp"
#include "host/base/text.hpp"
#include "host/io/cameras/formats.hpp"
#include "host/io/table/cell.hpp"
#include "host/io/table/text_file.hpp"

namespace recto {
namespace {

namespace fs = std::filesystem;

// easyWand's own coefficients are within 2% of their profile.
constexpr double most_lens_mismatch = 0.05;

// The K of a matrix K [R | t], from K K' = M M'. It is NaN for an affine camera.
Lens<double> pinhole_in(const Camera& matrix) {
  const Eigen::Matrix3d turn = matrix.camera_from_world.leftCols<3>();
  const Eigen::Matrix3d square = turn * turn.transpose() / turn.row(2).squaredNorm();
  const double cx = square(0, 2), cy = square(1, 2), fy = std::sqrt(square(1, 1) - cy * cy);
  const double skew = (square(0, 1) - cx * cy) / fy;
  return {std::sqrt(square(0, 0) - cx * cx - skew * skew), fy, cx, cy, skew};
}

// As a share of the focal length.
double lens_mismatch(const Camera& matrix, const Lens<double>& lens) {
  const Lens<double> own = pinhole_in(matrix);
  return std::max(std::abs(own.fx - lens.fx), std::hypot(own.cx - lens.cx, own.cy - lens.cy)) /
         lens.fx;
}

double handedness(const Camera& camera) {
  return camera.camera_from_world.leftCols<3>().determinant() < 0 ? -1 : 1;
}

// A matrix does not say which side is its front, but all cameras of a rig have one handedness. Two
// things tell it: the origin is mostly in view, and axes that cross widely do so in front.
double handedness_of_rig(std::span<const Camera> cameras) {
  std::vector<Eigen::Vector3d> centres, axes;  // If they are right-handed.
  double votes = 0;
  for (const Camera& camera : cameras) {
    const double sign = handedness(camera), origin_depth = sign * camera.camera_from_world(2, 3);
    votes += int(origin_depth > 0) - int(origin_depth < 0);
    centres.push_back(centre_of(camera));
    axes.emplace_back(sign * camera.camera_from_world.block<1, 3>(2, 0).normalized());
  }
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Eigen::Vector3d apart = (centres[j] - centres[i]).normalized();
      const double closing = (axes[i] - axes[j]).dot(apart);
      if (std::abs(closing) > 0.5) votes += closing > 0 ? 3 : -3;
    }
  }
  return votes < 0 ? -1 : 1;
}

std::vector<fs::path> files_beside(const fs::path& file) {
  std::vector<fs::path> files;
  std::error_code failure;
  for (fs::directory_iterator entry(file.has_parent_path() ? file.parent_path() : ".", failure),
       end;
       entry != end; entry.increment(failure)) {
    if (!is_clutter(entry->path())) files.push_back(file.parent_path() / entry->path().filename());
  }
  std::ranges::sort(files);
  return files;
}

// None if the file is no camera profile.
std::vector<Camera> lenses_in_profile(const fs::path& file) {
  constexpr std::uintmax_t most_bytes = 32 << 10;
  const std::string type = folded(file.extension().native());
  std::error_code unreadable;
  if ((type != ".txt" && type != ".csv") || fs::file_size(file, unreadable) > most_bytes) return {};
  try {
    const std::string text = read_text(file);
    if (profile_cameras.recognises(text)) return profile_cameras.read(text, file).cameras;
  } catch (const Error&) {
    return {};  // The job does not name it.
  }
  return {};
}

bool has_five_digits_at_most(double value) {
  return parse_number(fmt::format("{:.4e}", value)) == value;
}

// easyWand holds the skew at 0 and the pixels nearly square, which a calibration frame does not.
bool has_plain_pinhole(const Camera& matrix) {
  const Lens<double> own = pinhole_in(matrix);
  return std::abs(own.skew) < 2e-4 * own.fx && std::abs(own.fy - own.fx) < 0.01 * own.fx;
}

// MATLAB's dlmwrite() rounds to five digits, which round numbers in a made-up rig also survive.
bool is_rounded_as_by_matlab(const Camera& matrix) {
  const auto entries = std::span(matrix.camera_from_world.data(), 12);
  const auto needs_five = [](double value) {
    return parse_number(fmt::format("{:.3e}", value)) != value;
  };
  return std::ranges::all_of(entries, has_five_digits_at_most) &&
         std::ranges::count_if(entries, needs_five) >= 5;
}

}  // namespace

bool is_bare_matrix(const Camera& camera) { return camera.has_pose && !camera.has_lens; }
bool is_lens_alone(const Camera& camera) { return camera.has_lens && !camera.has_pose; }

void join_lenses(const CameraFile& lenses, const Location& where, CameraFile& matrices) {
  std::vector<Camera>& cameras = matrices.cameras;
  const std::size_t count = lenses.cameras.size();
  if (!std::ranges::all_of(lenses.cameras, &Camera::has_lens)) {
    if (!lenses.refusals.empty()) throw Error(lenses.refusals.begin()->second);
    throw Error(where, "the file holds projection matrices, not lenses",
                "Name the camera profile that the coefficients were made with.");
  }
  if (count != 1 && count != cameras.size()) {
    throw Error(where,
                fmt::format("there are {} lenses for the coefficients of {}", count,
                            counted(cameras.size(), "camera")),
                "Name the camera profile that they were made with, and only that one.");
  }
  matrices.warnings.insert(matrices.warnings.end(), lenses.warnings.begin(), lenses.warnings.end());
  matrices.lens_fit_px = lenses.lens_fit_px, matrices.lens_fit_reach = lenses.lens_fit_reach;
  const double rig_sign = handedness_of_rig(cameras);
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    Camera& camera = cameras[i];
    const Camera& given = lenses.cameras[count == 1 ? 0 : i];
    if (const Lens<double> own = pinhole_in(camera);
        given.lens.distorts() && lens_mismatch(camera, given.lens) > most_lens_mismatch) {
      matrices.warnings.push_back(fmt::format(
          "{}: the lens of camera \"{}\" has a focal length of {:.0f} px and its centre at {:.0f}, "
          "{:.0f}, but its coefficients have {:.0f} px and {:.0f}, {:.0f}. Check that they were "
          "made with these lenses, in this order.",
          to_string(where), camera.name, given.lens.fx, given.lens.cx, given.lens.cy, own.fx,
          own.cx, own.cy));
    }
    const double depth_scale = camera.camera_from_world.block<1, 3>(2, 0).norm();
    if (depth_scale == 0) {
      throw Error(where, fmt::format("camera \"{}\" has no perspective, so no lens", camera.name),
                  "Leave the lenses out.");
    }
    const Pose pixels_from_world =
        camera.camera_from_world * (rig_sign * handedness(camera) / depth_scale);
    camera.camera_from_world = camera_matrix(given.lens).inverse() * pixels_from_world;
    camera.lens = given.lens, camera.has_lens = true;
    camera.width_px = given.width_px, camera.height_px = given.height_px;
  }
}

bool form_mirror_images(std::span<const Camera> cameras) { return handedness_of_rig(cameras) < 0; }

void recount_pixels(Camera& camera, int first_pixel, bool y_from_bottom) {
  Pose& matrix = camera.camera_from_world;
  const double last_row = camera.height_px - 1;
  if (!camera.has_lens) {
    matrix.topRows<2>() -= Eigen::Vector2d::Constant(first_pixel) * matrix.row(2);
    if (y_from_bottom) matrix.row(1) = last_row * matrix.row(2) - matrix.row(1);
    return;
  }
  Lens<double>& lens = camera.lens;
  lens.cx -= first_pixel, lens.cy -= first_pixel;
  if (!y_from_bottom) return;
  lens.cy = last_row - lens.cy, lens.p1 = -lens.p1, lens.skew = -lens.skew;
  if (camera.has_pose) matrix.row(1) *= -1;
}

std::optional<fs::path> profile_beside(const fs::path& file, std::span<const Camera> matrices) {
  std::optional<fs::path> best;
  double least_mismatch = most_lens_mismatch;
  for (const fs::path& other : files_beside(file)) {
    const std::vector<Camera> lenses = lenses_in_profile(other);
    if (lenses.size() != 1 && lenses.size() != matrices.size()) continue;
    double mismatch = 0;
    for (std::size_t i = 0; i < matrices.size(); ++i) {
      const double own = lens_mismatch(matrices[i], lenses[lenses.size() == 1 ? 0 : i].lens);
      mismatch = std::isnan(own) ? 1 : std::max(mismatch, own);
    }
    if (mismatch < least_mismatch) best = other, least_mismatch = mismatch;
  }
  return best;
}

bool is_named_by_argus(const fs::path& coefficients) {
  return folded(coefficients.stem().native()).ends_with("-dlt-coefficients");
}

std::optional<std::string> sign_of_undistortion(const fs::path& file,
                                                std::span<const Camera> matrices) {
  const std::string name = folded(file.stem().native());
  const bool is_named_by_easywand = name.ends_with("_dltcoefs");
  const std::string project = is_named_by_easywand ? name.substr(0, name.rfind('_') + 1) : "";
  const auto distorts = [](const Camera& camera) { return camera.lens.distorts(); };
  const std::optional<fs::path> profile = profile_beside(file, matrices);
  if (profile && std::ranges::any_of(lenses_in_profile(*profile), distorts)) {
    return fmt::format("the camera profile {} beside it has distortion",
                       profile->filename().string());
  }
  // The profile may be the first guess, from which easyWand went on to solve the distortion.
  for (const fs::path& other : files_beside(file)) {
    const std::string other_name = folded(other.filename().native());
    if (!other_name.starts_with(project) || !other_name.ends_with("tforms.mat")) continue;
    return fmt::format("easyWand saved the undistortion {} beside it", other.filename().string());
  }
  if (profile) return std::nullopt;
  if (is_named_by_argus(file)) return "it is named as Argus names its coefficients";
  if (!std::ranges::all_of(matrices, has_plain_pinhole)) return std::nullopt;
  if (is_named_by_easywand) return "it is named as easyWand names its coefficients";
  if (std::ranges::all_of(matrices, is_rounded_as_by_matlab)) {
    return "its coefficients have five digits and no skew, as easyWand's do";
  }
  return std::nullopt;
}

}  // namespace recto
