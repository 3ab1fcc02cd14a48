#include "host/calibration/wand_pair.hpp"

#include <algorithm>

#include "host/calibration/background.hpp"
#include "host/calibration/settling.hpp"
#include "host/geometry/statistics.hpp"
#include "host/geometry/two_views.hpp"

namespace recto::calibration {
namespace {

// The adjustment finds a focal length from about half or twice its value. Unlike the formulas for
// it, the wand's length does not fail where the cameras' axes meet, as they do in most rigs.
constexpr std::array focal_starts_in_diagonals{0.8, 0.4, 1.6, 3.2, 6.4};
constexpr std::size_t frames_for_starts = 60;
constexpr double most_noise_in_diagonals = 0.004;

// Takes the pose that puts most wands in front of both cameras, and scales it by their length.
bool pose_pair(const Target& wand, RigFit& fit, const EpipolarFit& epipolar,
               const Eigen::Matrix3d& essential) {
  Pose& second = fit.cameras[epipolar.cameras[1]].camera_from_world;
  Pose best = Pose::Identity();
  std::vector<double> best_stretches;
  for (const Pose& pose : poses_of_essential(essential)) {
    second = pose;
    std::vector<double> stretches;
    for (const Placement& placement : epipolar.agreeing) {
      if (auto seen = sight_wand(wand, fit.cameras, placement.dots)) {
        stretches.push_back(seen->stretch);
      }
    }
    if (stretches.size() > best_stretches.size()) best = pose, best_stretches = stretches;
  }
  if (2 * best_stretches.size() < epipolar.agreeing.size()) return false;
  second = make_pose(best.leftCols<3>(), best.col(3) / lower_median(best_stretches));

  const std::size_t stride = std::max<std::size_t>(1, epipolar.agreeing.size() / frames_for_starts);
  for (std::size_t index = 0; index < epipolar.agreeing.size(); index += stride) {
    const Placement& placement = epipolar.agreeing[index];
    if (const auto seen = sight_wand(wand, fit.cameras, placement.dots)) {
      fit.placements.push_back({placement.frame, seen->world_from_wand, placement.dots});
    }
  }
  for (const std::array<Dot, 2>& dots : epipolar.agreeing_points) {
    if (auto point = place_point(fit.cameras, dots)) fit.points.push_back(std::move(*point));
  }
  return true;
}

RigFit adjusted_pair(const Target& wand, RigFit fit, std::array<int, 2> pair) {
  centre_world(wand, fit);
  const double diagonal = diagonal_px(fit.cameras[pair[1]]);
  fit.noise_px = 0.001 * diagonal;
  fit.solve_terms(focal_term | k1_term);
  adjust(wand, fit, 0.004 * diagonal, {.most_steps = 50, .least_gain = 1e-3});
  centre_world(wand, fit);
  fit.noise_px = noise_levels(wand, fit).typical_px;
  return fit;
}

std::optional<RigFit> start_pair(const Target& wand, RigFit fit, const EpipolarFit& epipolar,
                                 double focal_in_diagonals) {
  std::array<Eigen::Vector3d, 2> zoom{Eigen::Vector3d::Ones(), Eigen::Vector3d::Ones()};
  for (int side = 0; side < 2; ++side) {
    if (fit.solved_terms[epipolar.cameras[side]].none()) continue;
    Camera& camera = fit.cameras[epipolar.cameras[side]];
    zoom[side].head<2>() *= focal_in_diagonals * diagonal_px(camera) / camera.lens.fx;
    reset_lens(camera, focal_in_diagonals);
  }
  const Eigen::Matrix3d essential =
      zoom[1].asDiagonal() * epipolar.fundamental * zoom[0].asDiagonal();
  if (!pose_pair(wand, fit, epipolar, essential)) return std::nullopt;
  return adjusted_pair(wand, std::move(fit), epipolar.cameras);
}

// Through long lenses a scene and its mirror image in depth look nearly the same (Necker's cube),
// and no adjustment leads from one to the other.
RigFit mirrored_in_depth(RigFit fit) {
  const Eigen::Matrix3d mirror = Eigen::Vector3d(1, 1, -1).asDiagonal();
  for (Camera& camera : fit.cameras) {
    Pose& pose = camera.camera_from_world;
    pose = make_pose(mirror * pose.leftCols<3>() * mirror, pose.col(3));
  }
  for (Placement& placement : fit.placements) {
    Pose& pose = placement.world_from_target;
    pose = make_pose(mirror * pose.leftCols<3>() * mirror, mirror * pose.col(3));
  }
  for (PlacedPoint& point : fit.points) point.position.z() *= -1;
  return fit;
}

RigFit only_pair(const RigFit& rig, std::array<int, 2> pair) {
  RigFit fit{rig.cameras, std::vector<LensTerms>(rig.cameras.size())};
  for (Camera& camera : fit.cameras) camera.has_pose = false;
  for (const int camera : pair) {
    if (!rig.cameras[camera].has_pose) fit.solved_terms[camera] = rig.solved_terms[camera];
    fit.cameras[camera].has_pose = true;
    fit.cameras[camera].camera_from_world = Pose::Identity();
  }
  return fit;
}

}  // namespace

std::optional<RigFit> solve_wand_pair(const Recording& recording, const RigFit& rig,
                                      const EpipolarFit& epipolar) {
  const Target& wand = recording.target;
  const RigFit blank = only_pair(rig, epipolar.cameras);
  const bool has_lenses = std::ranges::all_of(blank.solved_terms, &LensTerms::none);
  const double good_enough_px = rig.placements.empty() ? 0 : 2 * rig.noise_px;
  std::optional<RigFit> best;
  const auto consider = [&](std::optional<RigFit> fit) {
    if (fit && (!best || fit->noise_px < best->noise_px)) best = std::move(fit);
  };
  for (const double focal : focal_starts_in_diagonals) {
    consider(start_pair(wand, blank, epipolar, focal));
    if (has_lenses || (best && best->noise_px < good_enough_px)) break;
  }
  if (!best) return std::nullopt;
  consider(adjusted_pair(wand, mirrored_in_depth(*best), epipolar.cameras));

  best->solve_terms(main_terms);
  for (int round = 0; round < 2; ++round) {
    settle(recording, *best, search_within_noise(wand, *best), epipolar.frames);
  }
  const double most_noise_px =
      most_noise_in_diagonals * diagonal_px(best->cameras[epipolar.cameras[1]]);
  const std::size_t wands = best->placements.size(), frames = epipolar.frames.size();
  if (wands < std::max<std::size_t>(least_shared_wands, frames / 4) ||
      wands + best->points.size() / 2 < least_agreeing_frames(frames) ||
      best->noise_px > most_noise_px) {
    return std::nullopt;
  }
  return best;
}

}  // namespace recto::calibration
