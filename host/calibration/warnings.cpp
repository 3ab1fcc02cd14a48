#include <fmt/core.h>

#include <algorithm>

#include "host/calibration/diagnosis.hpp"
#include "host/calibration/symptoms.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

// Of a focal length, or of a distance between cameras, as one standard deviation.
constexpr double weak_sigma = 0.01;
constexpr double small_share = 0.15;
constexpr double loose_length_share = 0.03;
constexpr double least_coverage = 0.2;
constexpr double least_used_share = 0.7;
constexpr double noticeable_jitter = 0.03;  // In frames.

bool folds_inside_image(const Camera& camera) {
  const double right = camera.width_px - 1, bottom = camera.height_px - 1;
  return !from_pixel(camera.lens, 0.0, 0.0).converged ||
         !from_pixel(camera.lens, right, 0.0).converged ||
         !from_pixel(camera.lens, 0.0, bottom).converged ||
         !from_pixel(camera.lens, right, bottom).converged;
}

void warn_of_volume(const Calibration& calibration, std::vector<std::string>& warnings) {
  const Target& target = calibration.recording.target;
  const VolumeShape shape = volume_shape(target, calibration.fit);
  const auto warn = [&](const std::string& problem) {
    warnings.push_back(fmt::format("{}. {}", problem, fill_the_volume(target)));
  };
  const bool is_scene = target.shape == Target::Shape::scene;
  if (shape.thickness_share < thin_share && !is_scene) {
    warn(fmt::format("the {} kept close to one plane, so lengths away from it are unchecked",
                     target.noun()));
  }
  if (shape.size_share < small_share) {
    warn(fmt::format("the {} {} a small volume, only {:.0f}% as wide as the cameras are far",
                     target.noun(), is_scene ? "spans" : "moved in", 100 * shape.size_share));
  }
}

void warn_of_sigmas(const Calibration& calibration, std::vector<std::string>& warnings) {
  const auto warn = [&](const std::string& problem) {
    warnings.push_back(
        fmt::format("{}. {}", problem, fill_the_volume(calibration.recording.target)));
  };
  const std::string loose = name_cameras(
      calibration.fit, [&](int camera) { return focal_sigma(calibration, camera) > weak_sigma; });
  if (!loose.empty()) {
    warn(fmt::format("the focal length of {} is uncertain by more than {:.0f}%", loose,
                     100 * weak_sigma));
  } else if (calibration.distance_sigma > weak_sigma) {
    warn(fmt::format("the distances between cameras are uncertain by up to {:.1f}%",
                     100 * calibration.distance_sigma));
  }
}

void warn_of_cameras(const Calibration& calibration, const CalibrationQuality& quality,
                     std::vector<std::string>& warnings) {
  const RigFit& fit = calibration.fit;
  const auto warn = [&](auto is_meant, const char* message) {
    const std::string names =
        name_cameras(fit, [&](int camera) { return is_meant(camera, quality.cameras[camera]); });
    if (names.empty()) return;
    warnings.push_back(fmt::format(fmt::runtime(message), fmt::arg("cameras", names),
                                   fmt::arg("target", calibration.recording.target.noun())));
  };
  std::vector<double> residuals;
  residuals.reserve(quality.cameras.size());
  for (const CameraQuality& camera : quality.cameras) residuals.push_back(camera.rms_px);
  const double most_px = std::max(0.5, 2.5 * lower_median(residuals));

  warn([&](int, const CameraQuality& own) { return own.rms_px > most_px; },
       "the residual of {cameras} is several times that of the others. Check the focus, the lens "
       "and the synchronisation.");
  warn(
      [&](int camera, const CameraQuality& own) {
        return own.rms_px > 0.002 * diagonal_px(fit.cameras[camera]) && own.rms_px <= most_px;
      },
      "the residual of {cameras} is large. Check that the {target} is as the job describes it, "
      "that any given lenses are the right ones and that the cameras are synchronised.");
  warn([](int, const CameraQuality& own) { return own.used < least_used_share * own.dots; },
       "many dots of {cameras} do not fit the {target}. Check that no camera moved or fell out of "
       "step during the recording, and cover whatever reflects.");
  warn(
      [&](int camera, const CameraQuality& own) {
        return fit.finds_lens(camera) && own.coverage < least_coverage &&
               calibration.recording.target.shape != Target::Shape::scene;
      },
      "the {target} covered less than a fifth of the image of {cameras}, and elsewhere the "
      "lens is a guess. Record again, and take it to the edges of the image.");
  warn(
      [&](int camera, const CameraQuality&) {
        return fit.solved_terms[camera].any() && folds_inside_image(fit.cameras[camera]);
      },
      "the lens solved for {cameras} does not reach the corners of the image, so points there "
      "cannot be triangulated. Record again, and take the {target} into the corners. For a very "
      "wide lens, try lens_model = \"fisheye\".");
  if (!is_wand(calibration.recording.target)) return;
  warn([](int, const CameraQuality& own) { return own.reversed > 0.02 * own.used; },
       "the ends of the {target} are swapped in some frames of {cameras}. They were swapped back.");
}

void warn_of_background(const CalibrationQuality& quality, std::vector<std::string>& warnings) {
  const BackgroundQuality& background = quality.background;
  if (background.used < least_used_share * background.points) {
    warnings.push_back(fmt::format(
        "only {} of the {} background points fit. Check that each is the same point in every "
        "camera, and that their cameras are in the wand's order.",
        background.used, background.points));
  } else if (background.left_out_rms_px > std::max(1.0, 3 * quality.left_out_rms_px)) {
    warnings.push_back(fmt::format(
        "the background points miss by {:.1f} px and the wand by {:.1f}, so either they are "
        "marked less exactly, or the cameras are worse than stated away from the wand.",
        background.left_out_rms_px, quality.left_out_rms_px));
  }
}

}  // namespace

std::vector<std::string> lens_warnings(const Calibration& calibration,
                                       const CalibrationQuality& quality) {
  std::vector<std::string> warnings;
  warn_of_sigmas(calibration, warnings);
  warn_of_cameras(calibration, quality, warnings);
  return warnings;
}

std::vector<std::string> calibration_warnings(const Calibration& calibration,
                                              const CalibrationQuality& quality) {
  std::vector<std::string> warnings;
  if (quality.lengths.sd > loose_length_share * quality.lengths.mean) {
    warnings.push_back(fmt::format(
        "lengths on the {} vary by {:.1f}%, so the cameras fix depth poorly and may be less "
        "certain "
        "than reported. Set them further apart, synchronise them, or use a larger {}.",
        calibration.recording.target.noun(), 100 * quality.lengths.sd / quality.lengths.mean,
        calibration.recording.target.noun()));
  }
  warn_of_volume(calibration, warnings);
  warn_of_sigmas(calibration, warnings);
  warn_of_cameras(calibration, quality, warnings);
  warn_of_background(quality, warnings);
  const std::string uneven = name_cameras(calibration.fit, [&](int camera) {
    return calibration.clocks[camera].rms_jitter() > noticeable_jitter;
  });
  if (!uneven.empty()) {
    warnings.push_back(fmt::format(
        "the frames of {} come unevenly. The board shows when each was taken, but the points of a "
        "take do not, so those that move will be worse than stated here.",
        uneven));
  }
  return warnings;
}

}  // namespace recto::calibration
