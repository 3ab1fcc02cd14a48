#include "host/calibration/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "host/calibration/chain.hpp"
#include "host/calibration/epipolar.hpp"
#include "host/calibration/rig_tie.hpp"
#include "host/calibration/symptoms.hpp"

namespace recto::calibration {
namespace {

// Of a focal length, or of a distance between cameras, as one standard deviation.
constexpr double useless_sigma = 0.15;
constexpr double flat_share = 0.02;  // Of the volume's thickness to its length.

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

}  // namespace recto::calibration
