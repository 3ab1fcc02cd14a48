#include "host/calibration/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "host/base/text.hpp"
#include "host/calibration/chain.hpp"
#include "host/calibration/epipolar.hpp"
#include "host/calibration/rig_tie.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

// Shares of a focal length, or of a distance between cameras, as one standard deviation.
constexpr double useless_sigma = 0.15, weak_sigma = 0.01;
// Of the volume's thickness to its length, and of its length to its distance from the cameras.
constexpr double flat_share = 0.02, thin_share = 0.08, small_share = 0.15;
constexpr double loose_length_share = 0.03;
constexpr double least_coverage = 0.2;
constexpr double least_used_share = 0.7;
constexpr double noticeable_jitter = 0.03;  // In frames.

bool is_wand(const Target& target) { return target.shape == Target::Shape::wand; }

// `camera "a"` or `cameras "a" and "b"`, of those that `is_meant` picks; empty for none.
template <typename Predicate>
std::string name_cameras(const RigFit& fit, Predicate is_meant) {
  std::vector<std::string> names;
  for (int camera = 0; camera < std::ssize(fit.cameras); ++camera) {
    if (is_meant(camera)) names.push_back('"' + fit.cameras[camera].name + '"');
  }
  if (names.empty()) return "";
  return (names.size() == 1 ? "camera " : "cameras ") + list_in_words(names);
}

struct VolumeShape {
  double thickness_share, size_share;
};

VolumeShape volume_shape(const Target& target, const RigFit& fit) {
  const std::vector<Eigen::Vector3d> points = visited_points(target, fit);
  const Eigen::Vector3d middle = centroid(points);
  // The sides of the evenly filled box that has this scatter.
  const Eigen::Vector3d sides =
      (12 * symmetric_eigen(scatter_of(points)).values).cwiseAbs().cwiseSqrt();
  std::vector<double> distances;
  distances.reserve(fit.cameras.size());
  for (const Camera& camera : fit.cameras) distances.push_back((centre_of(camera) - middle).norm());
  return {sides[0] / sides[2], sides[2] / lower_median(distances)};
}

const char* fill_the_volume(const Target& target) {
  if (target.shape == Target::Shape::scene) {
    return "Click more points, spread over each image and in depth, or give the lenses.";
  }
  return is_wand(target) ? "Record again, and wave the wand through the whole volume: high and "
                           "low, near and far, into the corners of every image and pointing every "
                           "way."
                         : "Record again, with the board tilted by 30 degrees or more in several "
                           "directions, and carried into the corners of every image.";
}

double focal_sigma(const Calibration& calibration, int camera) {
  return calibration.focal_sigmas_px[camera] / calibration.fit.cameras[camera].lens.fx;
}

bool folds_inside_image(const Camera& camera) {
  const double right = camera.width_px - 1, bottom = camera.height_px - 1;
  return !from_pixel(camera.lens, 0.0, 0.0).converged ||
         !from_pixel(camera.lens, right, 0.0).converged ||
         !from_pixel(camera.lens, 0.0, bottom).converged ||
         !from_pixel(camera.lens, right, bottom).converged;
}

// A board that only ever faces the cameras looks the same from any distance, at some focal length.
// Noise alone then tilts it by a few degrees, which the covariance takes for information.
bool is_never_tilted(const RigFit& fit) {
  constexpr double cosine_of_10_degrees = 0.985;
  double tilted = 0, dots = 0;
  for (const Placement& placement : fit.placements) {
    for (const Dot& dot : placement.dots) {
      const Eigen::Vector3d axis = fit.cameras[dot.camera].camera_from_world.block<1, 3>(2, 0);
      tilted += axis.dot(placement.world_from_target.col(2)) < cosine_of_10_degrees;
      ++dots;
    }
  }
  return tilted < 0.05 * dots;
}

std::vector<int> placements_per_camera(const RigFit& fit) {
  std::vector<int> counts(fit.cameras.size());
  for (const Placement& placement : fit.placements) {
    int last_camera = -1;
    for (const Dot& dot : placement.dots) {
      counts[dot.camera] += std::exchange(last_camera, dot.camera) != dot.camera;
    }
  }
  return counts;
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

// Of those that are not tied in, the most frames that one shares with any that are.
int most_frames_with_rig(const Recording& recording, const std::vector<bool>& is_tied) {
  std::vector<int> counts(is_tied.size());
  const auto shows_target = [](const View& view) {
    return !view.readings.empty() && view.dots.size() >= 2;
  };
  for (const Frame& frame : recording.frames) {
    const bool has_rig = std::ranges::any_of(
        frame.views, [&](const View& view) { return is_tied[view.camera] && shows_target(view); });
    for (const View& view : frame.views)
      counts[view.camera] += has_rig && !is_tied[view.camera] && shows_target(view);
  }
  return std::ranges::max(counts);
}

}  // namespace

Error flat_wand_error() {
  return {"the wand was waved in one plane, which cannot fix the cameras",
          std::string(fill_the_volume({})) + " If it was waved so, set the cameras further apart."};
}

Error undetermined_error(const Target& target, const RigFit& fit) {
  if (target.shape == Target::Shape::scene)
    return {"the scene's points do not fix the cameras", fill_the_volume(target)};
  const VolumeShape shape = volume_shape(target, fit);
  if (is_wand(target) && shape.thickness_share < thin_share) return flat_wand_error();
  return {is_wand(target) ? "the wand was waved in too small a volume to fix the cameras"
                          : "the board was seen in too few attitudes to fix the cameras",
          fill_the_volume(target)};
}

void require_every_camera(const Recording& recording, const RigFit& fit) {
  const Target& target = recording.target;
  std::vector<double> ties(fit.cameras.size());  // In frames.
  std::ranges::copy(placements_per_camera(fit), ties.begin());
  for (const PlacedPoint& point : fit.points) {
    for (const Dot& dot : point.dots) ties[dot.camera] += 0.5;
  }
  std::vector<bool> tied;
  for (const double frames : ties)
    tied.push_back(frames >= (is_wand(target) ? least_tying_frames - 1 : 1));
  const auto is_tied = [&](int camera) -> bool { return tied[camera]; };
  const std::string loose = name_cameras(fit, std::not_fn(is_tied));
  if (loose.empty()) return;

  const std::string rig = name_cameras(fit, is_tied);
  Eigen::MatrixXi shared = count_shared_frames(recording, int(fit.cameras.size()));
  shared.diagonal().setZero();
  const int most_shared = rig.empty() ? shared.maxCoeff() : most_frames_with_rig(recording, tied);
  const int least_frames = !is_wand(target) ? 1
                           : rig.empty()    ? least_shared_frames
                                            : least_tying_frames;
  const std::string problem = rig.empty() ? fmt::format("{} cannot be calibrated", loose)
                                          : fmt::format("{} cannot be tied to the others", loose);
  std::string way_out = rig.empty() ? "" : " To go on without, use `exclude` in [calibration].";
  if (!is_wand(target) && !rig.empty()) {
    way_out +=
        " Photos that were not taken together give only lenses: name them in "
        "[calibration.lenses].";
  }
  if (most_shared < least_frames) {
    throw Error(fmt::format("{}: the {} was seen together with {} in {} frames, and {} or more are "
                            "needed",
                            problem, target.noun(), rig.empty() ? "another camera" : "one of them",
                            most_shared, least_frames),
                fmt::format("Record again, and move the {} where these cameras and their "
                            "neighbours see it at once.{}",
                            target.noun(), way_out));
  }
  throw Error(fmt::format("{}: the dots in {} shared frames fit no rigid {}", problem, most_shared,
                          target.noun()),
              fmt::format("Check that the cameras are synchronised and stood still, and that the "
                          "{} is as the job describes it. It may also have moved in too small a "
                          "volume or in one plane. {}{}",
                          target.noun(), fill_the_volume(target), way_out));
}

void require_firm_result(const Calibration& calibration) {
  const Target& target = calibration.recording.target;
  const RigFit& fit = calibration.fit;
  double worst_sigma = calibration.distance_sigma;
  for (int camera = 0; camera < std::ssize(fit.cameras); ++camera) {
    worst_sigma = std::max(worst_sigma, focal_sigma(calibration, camera));
  }
  bool solves_lenses = false;
  for (int camera = 0; camera < std::ssize(fit.cameras); ++camera)
    solves_lenses |= fit.finds_lens(camera);
  const bool is_flat = is_wand(target)
                           ? volume_shape(target, fit).thickness_share < flat_share
                           : target.shape == Target::Shape::board && is_never_tilted(fit);
  if (!(worst_sigma < useless_sigma) || (solves_lenses && is_flat)) {
    throw undetermined_error(target, fit);
  }
}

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
