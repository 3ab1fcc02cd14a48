#include "host/calibration/dot_matching.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/calibration/adjustment.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

struct ViewMatch {
  std::vector<Dot> dots;
  double support = 0;

  void add_if_near(const Dot& dot, double gates_away) {
    if (!(gates_away < 1)) return;
    dots.push_back(dot);
    support += 1 - gates_away * gates_away;
  }
};

// Where the markers are expected in one view. Those behind the camera are infinitely far away.
using Expected = std::vector<Eigen::Vector2d>;

ViewMatch match_labelled(const View& view, const Expected& expected, double gate_px) {
  ViewMatch best;
  // A label is overruled only by a clearly better fit.
  double trust = 1;
  for (const std::vector<Dot>& reading : view.readings) {
    ViewMatch match;
    for (const Dot& dot : reading) {
      match.add_if_near(dot, (expected[dot.marker] - dot.px).norm() / gate_px);
    }
    match.support *= std::exchange(trust, 0.8);
    if (match.support > best.support) best = std::move(match);
  }
  return best;
}

// A dot and a marker belong together if each is the other's nearest.
ViewMatch match_unlabelled(const View& view, const Expected& expected, double gate_px) {
  ViewMatch match;
  for (int marker = 0; marker < std::ssize(expected); ++marker) {
    const Dot& dot = *std::ranges::min_element(view.dots, {}, [&](const Dot& other) {
      return (other.px - expected[marker]).squaredNorm();
    });
    const auto nearest = std::ranges::min_element(
        expected, {}, [&](const Eigen::Vector2d& px) { return (px - dot.px).squaredNorm(); });
    if (nearest - expected.begin() != marker) continue;
    match.add_if_near({dot.camera, marker, dot.px, dot.px_per_frame},
                      (*nearest - dot.px).norm() / gate_px);
  }
  return match;
}

}  // namespace

Candidate match_dots(const PlacementSearch& search, const Frame& frame,
                     const Pose& world_from_target, double widening) {
  Candidate candidate{{.world_from_target = world_from_target}};
  Expected expected;
  for (const View& view : frame.views) {
    const Camera& camera = search.cameras[view.camera];
    if (!camera.has_pose) continue;
    expected.clear();
    for (const Eigen::Vector3d& marker : search.target.markers) {
      expected.push_back(
          recto::residual_px(camera, transformed(world_from_target, marker), {0, 0}));
    }
    const double gate_px = widening * search.gate_px[view.camera];
    const ViewMatch match = view.is_labelled() ? match_labelled(view, expected, gate_px)
                                               : match_unlabelled(view, expected, gate_px);
    // Where most of a board misses, the photo is of another moment and the rest fit by chance.
    if (search.target.shape == Target::Shape::board && 2 * match.dots.size() < view.dots.size()) {
      continue;
    }
    std::ranges::copy(match.dots, std::back_inserter(candidate.placement.dots));
    candidate.support += match.support;
  }
  return candidate;
}

Pose refine_pose(const PlacementSearch& search, std::span<const Dot> dots,
                 const Pose& world_from_target) {
  Block block{.targets = {free_target(search.target, world_from_target)}};
  block.points.reserve(dots.size()), block.observations.reserve(dots.size());
  std::vector<double> residuals_px, gates_px;
  for (int last_camera = -1; const Dot& dot : dots) {
    const Camera& camera = search.cameras[dot.camera];
    if (std::exchange(last_camera, dot.camera) != dot.camera) {
      block.cameras.push_back(
          {camera.camera_from_world, int(block.lenses.size()), PoseStep::Zero()});
      block.lenses.push_back({camera.lens});
      gates_px.push_back(search.gate_px[dot.camera]);
    }
    block.observations.push_back(
        {int(block.cameras.size()) - 1, int(block.points.size()), dot.px, 0});
    block.points.push_back({search.target.markers[dot.marker]});
    residuals_px.push_back(residual_px(camera, search.target, world_from_target, dot));
  }
  block.soft_limit_px = std::max(2 * lower_median(residuals_px), 0.7 * lower_median(gates_px));
  recto::adjust(block, {.most_steps = 4, .least_gain = 0.01});
  return block.targets[0].world_from_target;
}

}  // namespace recto::calibration
