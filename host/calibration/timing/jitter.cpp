#include <algorithm>
#include <cmath>

#include "host/calibration/settling.hpp"
#include "host/calibration/timing/fine_clocks.hpp"
#include "host/geometry/block_model.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto::calibration {
namespace {

// That of frames which are each matched to the nearest tick of a common clock.
constexpr double usual_jitter = 0.3;

struct ViewTimes {
  std::vector<int> cameras;
  Eigen::VectorXd steps;  // In frames, for each of those.
  double gain_px2 = 0;    // Over a fit of the pose alone.
};

// `lag_of` gives a camera's present jitter in that frame.
template <typename Lag>
ViewTimes solve_view_times(const Target& board, const RigFit& fit, const Placement& placement,
                           Lag lag_of) {
  ViewTimes times;
  for (const Dot& dot : placement.dots) {
    if (times.cameras.empty() || times.cameras.back() != dot.camera)
      times.cameras.push_back(dot.camera);
  }
  const int views = int(times.cameras.size());
  if (views < 2) return {};
  Eigen::MatrixXd rows =
      Eigen::MatrixXd::Zero(2 * std::ssize(placement.dots) + views + 1, 7 + views);
  const MovingPose pose(placement.world_from_target);
  int row = 0, view = 0;
  for (const Dot& dot : placement.dots) {
    view += times.cameras[view] != dot.camera;
    const Camera& camera = fit.cameras[dot.camera];
    const Eigen::Vector3d& marker = board.markers[dot.marker];
    const PhotoPoint at =
        project(camera.lens, camera.camera_from_world, transformed(pose.pose(), marker));
    rows.block<2, 6>(row, 0) =
        pose.px_by_step(at.px_by_seen * camera.camera_from_world.leftCols<3>(), marker)
            .leftCols<6>();
    rows.block<2, 1>(row, 6 + view) = dot.px_per_frame;
    rows.block<2, 1>(row, 6 + views) = dot.px - at.px;
    row += 2;
  }
  const double prior = fit.noise_px / usual_jitter;
  for (view = 0; view < views; ++view, ++row) {
    rows(row, 6 + view) = prior, rows(row, 6 + views) = -prior * lag_of(times.cameras[view]);
    // The frame's own time is the mean of its views', which this last row holds firmly.
    rows.bottomRows<1>() += 1e3 * rows.row(row);
  }

  const Eigen::MatrixXd normal = normal_matrix(rows);
  for (const int size : {6, 6 + views}) {
    const Eigen::MatrixXd right = normal.block(0, 6 + views, size, 1);
    const auto step = solve_positive_definite(normal.topLeftCorner(size, size), right);
    if (!step) return {};
    times.gain_px2 = step->cwiseProduct(right).sum() - times.gain_px2;
    times.steps = step->bottomRows(size - 6);
  }
  return times;
}

}  // namespace

bool shows_jitter(const Recording& recording, const RigFit& fit) {
  constexpr int least_frames = 15;
  constexpr double least_variances_in_view = 6, most_correlation = 0.5;
  if (recording.target.shape != Target::Shape::board) return false;
  const PlacementSearch search = search_within_noise(recording.target, fit);
  const auto times_of = [&](const Placement& placement) {
    return solve_view_times(recording.target, fit, placement, [](int) { return 0.0; });
  };
  double gain_px2 = 0, views = 0, products = 0, squares = 0;
  int frames = 0;
  for (const Placement& placement : fit.placements) {
    const int next = placement.frame + 1;
    const ViewTimes now = times_of(placement);
    if (!(now.gain_px2 > 1e-9) || next == std::ssize(recording.frames)) continue;
    for (const Placement& later : place_in_frames(search, recording.frames, {&next, 1})) {
      const ViewTimes then = times_of(later);
      if (then.cameras != now.cameras) continue;
      products += now.steps.dot(then.steps);
      squares += (now.steps.squaredNorm() + then.steps.squaredNorm()) / 2;
      gain_px2 += now.gain_px2, views += double(now.cameras.size()) - 1, ++frames;
    }
  }
  return frames >= least_frames && products < most_correlation * squares &&
         gain_px2 > least_variances_in_view * views * fit.noise_px * fit.noise_px;
}

void adjust_jitter(const Recording& recording, const RigFit& fit, std::span<CameraClock> clocks) {
  for (const Placement& placement : fit.placements) {
    const std::int64_t frame = recording.frames[placement.frame].number;
    const auto lag_of = [&](int camera) { return clocks[camera].jitter[frame]; };
    const ViewTimes times = solve_view_times(recording.target, fit, placement, lag_of);
    for (int view = 0; const int camera : times.cameras) {
      double& lag = clocks[camera].jitter[frame];
      lag = std::clamp(lag + times.steps[view++], -1.0, 1.0);
    }
  }
  // What all of a camera's frames have in common belongs to its offset, unless that is held.
  for (CameraClock& clock : clocks) {
    if (clock.offset == std::round(clock.offset)) continue;
    double mean = 0;
    for (const auto& [frame, lag] : clock.jitter) mean += lag / double(clock.jitter.size());
    for (auto& [frame, lag] : clock.jitter) lag -= mean;
    clock.offset += mean;
  }
}

}  // namespace recto::calibration
