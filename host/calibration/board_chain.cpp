#include <algorithm>
#include <cmath>

#include "host/calibration/chain.hpp"
#include "host/calibration/settling.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

constexpr std::array board_focal_starts{0.8, 0.4, 1.6, 3.2};
constexpr double farthest_tie_in_diagonals = 0.03;

// One camera, its lens, and the board as it saw it in a sample of frames.
RigFit calibrate_alone(const Recording& recording, const RigFit& rig, int camera) {
  RigFit blank{rig.cameras, rig.solved_terms};
  for (Camera& other : blank.cameras) other.has_pose = false;
  blank.cameras[camera].has_pose = true;
  blank.solve_terms(focal_term | k1_term);
  const std::vector<int> frames = sample_frames(recording, blank.cameras, 20);
  std::optional<RigFit> best;
  for (const double focal : board_focal_starts) {
    RigFit fit = blank;
    const bool is_unknown = fit.solved_terms[camera].any();
    if (is_unknown) reset_lens(fit.cameras[camera], focal);
    settle(recording, fit, search_widely(recording.target, fit, 0.05), frames);
    if (fit.placements.empty()) continue;
    if (!best || fit.noise_px < best->noise_px) best = std::move(fit);
    if (!is_unknown) break;
  }
  if (!best) return blank;
  best->solve_terms(main_terms);
  settle_roughly(recording, *best);
  return *best;
}

// Of a typical corner, with the board read whichever way round fits.
double board_residual_px(const Target& board, const Camera& camera, const View& view,
                         const Pose& world_from_board) {
  double least_px = INFINITY;
  for (const std::vector<Dot>& reading : view.readings) {
    std::vector<double> residuals;
    residuals.reserve(reading.size());
    for (const Dot& dot : reading)
      residuals.push_back(residual_px(camera, board, world_from_board, dot));
    least_px = std::min(least_px, lower_median(residuals));
  }
  return least_px;
}

// The poses that a board could have, given one of them.
std::vector<Pose> equal_poses(const Target& board, const Pose& pose) {
  if (board.reversed.empty()) return {pose};
  const Pose half_turn = make_pose(Eigen::Vector3d(-1, -1, 1).asDiagonal(),
                                   board.markers.front() + board.markers.back());
  return {pose, chained(pose, half_turn)};
}

// Each shared board proposes a pose for the camera, and the others judge it.
bool tie_by_boards(const Recording& recording, RigFit& rig, const RigFit& alone, int index) {
  const Target& board = recording.target;
  std::vector<int> seen;
  for (int frame = 0; frame < std::ssize(recording.frames); ++frame) {
    if (recording.frames[frame].view_of(index)) seen.push_back(frame);
  }
  const std::vector<Placement> in_world =
      place_in_frames(search_widely(board, rig, 0.01), recording.frames, seen);
  Camera camera = alone.cameras[index];
  double least_px = farthest_tie_in_diagonals * diagonal_px(camera);
  for (std::size_t i = 0; i < in_world.size(); i += 1 + in_world.size() / 20) {
    for (const Placement& own : place_in_frames(search_widely(board, alone, 0.01), recording.frames,
                                                {&in_world[i].frame, 1})) {
      for (const Pose& pose : equal_poses(board, own.world_from_target)) {
        camera.camera_from_world = chained(chained(alone.cameras[index].camera_from_world, pose),
                                           inverted(in_world[i].world_from_target));
        std::vector<double> residuals;
        for (const Placement& judge : in_world) {
          if (&judge == &in_world[i] && in_world.size() > 1) continue;
          residuals.push_back(board_residual_px(board, camera,
                                                *recording.frames[judge.frame].view_of(index),
                                                judge.world_from_target));
        }
        const double typical_px = lower_median(residuals);
        if (typical_px < least_px) rig.cameras[index] = camera, least_px = typical_px;
      }
    }
  }
  return rig.cameras[index].has_pose;
}

}  // namespace

void chain_by_board(const Recording& recording, RigFit& rig) {
  const int count = int(rig.cameras.size());
  std::vector<RigFit> alone;
  alone.reserve(count);
  for (int camera = 0; camera < count; ++camera) {
    alone.push_back(calibrate_alone(recording, rig, camera));
  }
  const Eigen::MatrixXi shared = count_shared_frames(recording, count);
  // The frames that each camera shares with the rig. They are forgotten when it fails to join.
  Eigen::VectorXi links = shared.rowwise().sum();
  for (bool is_first = true; links.maxCoeff() > 0;) {
    int camera = 0;
    links.maxCoeff(&camera);
    links[camera] = 0;
    if (rig.cameras[camera].has_pose || alone[camera].placements.empty()) continue;
    if (is_first) {
      rig.cameras[camera] = alone[camera].cameras[camera];
      links.setZero();
      is_first = false;
    } else if (!tie_by_boards(recording, rig, alone[camera], camera)) {
      continue;
    }
    links += shared.col(camera);
    settle_roughly(recording, rig);
  }
}

}  // namespace recto::calibration
