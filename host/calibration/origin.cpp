#include "host/calibration/origin.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "host/base/error.hpp"
#include "host/calibration/attitude.hpp"
#include "host/calibration/dot_matching.hpp"
#include "host/calibration/floor_frame.hpp"
#include "host/calibration/readings.hpp"
#include "host/calibration/settling.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/plane.hpp"

namespace recto::calibration {
namespace {

// Hand-measured frames, and floors at the edge of the volume, fit worse than the wand did.
constexpr double floor_gate_in_diagonals = 0.004;

// A floor's own axes have z up. The first of the world's is X, or Y where X is up.
Pose world_from_floor(const Eigen::Vector3d& up) {
  const Eigen::Vector3d first = Eigen::Vector3d::Unit(std::abs(up.x()) > 0.9 ? 1 : 0);
  return make_pose(axes_from(first - first.dot(up) * up, up), Eigen::Vector3d::Zero());
}

Pose onto_floor(const Eigen::Matrix3d& axes, const Eigen::Vector3d& origin, double height,
                const Eigen::Vector3d& up) {
  return chained(world_from_floor(up), inverted(make_pose(axes, origin - height * axes.col(2))));
}

double rms_px_of(const PlacementSearch& search, std::span<const Placement> placements) {
  double squares = 0, count = 0;
  for (const Placement& placement : placements) {
    for (const Dot& dot : placement.dots) {
      const Camera& camera = search.cameras[dot.camera];
      squares += std::pow(residual_px(camera, search.target, placement.world_from_target, dot), 2);
      ++count;
    }
  }
  return std::sqrt(squares / count);
}

// How far the mean of a camera's dots of a marker misses it, in the world. Noise averages out of
// that, and the errors of the target and of the cameras do not.
double steady_residual(const PlacementSearch& search, const Placement& placement) {
  struct Sum {
    Eigen::Vector2d px = Eigen::Vector2d::Zero();
    int count = 0;
  };
  std::map<std::pair<int, int>, Sum> sums;
  for (const Dot& dot : placement.dots) {
    Sum& sum = sums[{dot.camera, dot.marker}];
    sum.px += dot.px, ++sum.count;
  }
  double squares = 0;
  for (const auto& [key, sum] : sums) {
    const Camera& camera = search.cameras[key.first];
    const Eigen::Vector3d point =
        transformed(placement.world_from_target, search.target.markers[key.second]);
    const double per_px = (point - centre_of(camera)).norm() / camera.lens.fx;
    squares += (per_px * recto::residual_px(camera, point, sum.px / sum.count)).squaredNorm();
  }
  return std::sqrt(squares / std::max(double(sums.size()) - 3, 1.0));
}

// The RMS distance of points from the line that fits them best: the lever that holds their tilt.
double lever_of(std::span<const Eigen::Vector3d> points) {
  return std::sqrt(symmetric_eigen(scatter_of(points)).values.head<2>().sum());
}

// One pose for all frames, starting from the frame with most dots.
Origin origin_of_still_target(const PlacementSearch& search, const Recording& floor,
                              std::span<const Placement> placements) {
  Placement pooled = std::ranges::max(placements, {}, [](auto& one) { return one.dots.size(); });
  pooled.dots.clear();
  std::size_t agreeing = 0;
  for (const Placement& placement : placements) {
    const Candidate near =
        match_dots(search, floor.frames[placement.frame], pooled.world_from_target, 1);
    std::ranges::copy(near.placement.dots, std::back_inserter(pooled.dots));
    agreeing += 2 * near.placement.dots.size() > placement.dots.size();
  }
  if (5 * agreeing < 4 * placements.size()) {
    throw Error("the markers that set the origin move during their recording",
                "Choose the frames in which they lie still with `frames` in [calibration.origin].");
  }
  pooled.world_from_target = refine_pose(search, pooled.dots, pooled.world_from_target);
  // The residuals of neighbouring markers are alike, so many count for no more than three.
  const double tilt_sigma =
      steady_residual(search, pooled) / lever_of(search.target.markers) / std::numbers::sqrt3;
  return {inverted(pooled.world_from_target), rms_px_of(search, {&pooled, 1}), tilt_sigma};
}

Origin origin_of_wand(const PlacementSearch& search, const RigFit& laid, const Eigen::Vector3d& up,
                      double height) {
  const Target& wand = search.target;
  const Pose& first = laid.placements.front().world_from_target;
  const std::vector<Eigen::Vector3d> points = visited_points(wand, laid);
  const bool spans_floor = std::ranges::any_of(points, [&](const Eigen::Vector3d& point) {
    return transformed(inverted(first), point).tail<2>().norm() > wand.gauge_length() / 3;
  });
  Origin origin{.rms_px = rms_px_of(search, laid.placements)};
  Eigen::Vector3d normal = upright_of(laid.cameras).value_or(top_of_images(laid)),
                  along = first.col(0);
  if (spans_floor) {
    const Plane plane = fit_plane(points);
    double camera_heights = 0, squares = 0;
    for (const Camera& camera : laid.cameras) camera_heights += plane.distance(centre_of(camera));
    for (const Eigen::Vector3d& point : points) squares += std::pow(plane.distance(point), 2);
    if (std::sqrt(squares / double(points.size())) > 0.05 * wand.gauge_length()) {
      throw Error("the places of the wand that sets the origin do not lie in one plane",
                  "Choose the frames in which it lies on the floor with `frames` in "
                  "[calibration.origin].");
    }
    normal = camera_heights > 0 ? plane.normal : -plane.normal;
    along -= along.dot(normal) * normal;
    const double residual = std::max(std::sqrt(squares / double(points.size())),
                                     steady_residual(search, laid.placements.front()));
    origin.tilt_sigma = residual * std::hypot(1 / lever_of(points), 1 / wand.gauge_length());
  } else {
    origin.tilt_sigma = usual_roll;
    origin.warning =
        "a wand in one place does not fix the floor's tilt about it, so that was taken from the "
        "tops of the images. Lay it in a second place as well, or use an L-frame.";
  }
  origin.new_from_old = onto_floor(axes_from(along, normal), first.col(3), height, up);
  return origin;
}

}  // namespace

Eigen::Vector3d top_of_images(const RigFit& fit) {
  Eigen::Vector3d top = Eigen::Vector3d::Zero();
  for (const Camera& camera : fit.cameras) top -= camera.camera_from_world.block<1, 3>(1, 0);
  return top.norm() > 1e-3 ? top.normalized() : Eigen::Vector3d::UnitZ();
}

Pose upright_world(const RigFit& fit, const Eigen::Vector3d& vertical,
                   const Eigen::Vector3d& origin, double height, const Eigen::Vector3d& up) {
  const Eigen::Vector3d right = fit.cameras.front().camera_from_world.block<1, 3>(0, 0);
  return onto_floor(axes_from(axes_from(vertical, right).col(2), vertical), origin, height, up);
}

Origin guess_origin(const Target& target, const RigFit& fit, const Eigen::Vector3d& up) {
  if (target.shape == Target::Shape::scene) return {inverted(fit.placements[0].world_from_target)};
  return {upright_world(fit, top_of_images(fit), centroid(visited_points(target, fit)), 0, up)};
}

Origin find_origin(Recording floor, const RigFit& fit, const Eigen::Vector3d& up, double height) {
  const Target& target = floor.target;
  add_readings(floor);
  const PlacementSearch search = search_widely(target, fit, floor_gate_in_diagonals);
  std::vector<int> frames(floor.frames.size());
  std::iota(frames.begin(), frames.end(), 0);
  const RigFit laid{.cameras = fit.cameras,
                    .placements = target.shape == Target::Shape::frame
                                      ? place_floor_frame(search, floor.frames, up)
                                      : place_in_frames(search, floor.frames, frames)};
  if (laid.placements.empty()) {
    throw Error("the markers that set the origin were not found",
                "Check their positions and units in the job, and lay them where two or more "
                "cameras see them.");
  }
  if (target.shape == Target::Shape::wand) return origin_of_wand(search, laid, up, height);

  Origin origin = origin_of_still_target(search, floor, laid.placements);
  if (target.shape == Target::Shape::board) {
    // A board's own y runs down its face and its z into it, unless its corners are counted from the
    // bottom row. Its face is the side that the cameras see.
    const bool counts_from_bottom =
        has_cameras_above(fit.cameras, inverted(origin.new_from_old), Eigen::Vector3d::UnitZ());
    const double sign = counts_from_bottom ? 1 : -1;
    const double bottom =
        counts_from_bottom ? 0 : (target.markers.front() + target.markers.back()).y();
    const Pose from_board =
        onto_floor(Eigen::Vector3d(1, sign, sign).asDiagonal(), {0, bottom, 0}, height, up);
    origin.new_from_old = chained(from_board, origin.new_from_old);
  }
  return origin;
}

}  // namespace recto::calibration
