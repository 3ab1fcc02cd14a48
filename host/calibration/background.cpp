#include "host/calibration/background.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <map>

#include "host/base/stop.hpp"
#include "host/calibration/placement.hpp"
#include "host/calibration/timing/timeline.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

constexpr std::size_t most_background_points = 2000;
constexpr std::size_t most_dots_matched = 200;  // Without labels, in one frame.
constexpr double point_gate_in_sigmas = 7;

template <typename Item>
std::vector<Item> even_sample(std::vector<Item> all, std::size_t most) {
  if (all.size() <= most) return all;
  std::vector<Item> sample;
  for (std::size_t index = 0; index < most; ++index)
    sample.push_back(std::move(all[index * all.size() / most]));
  return sample;
}

double miss_px(std::span<const Camera> cameras, const Eigen::Vector3d& position, const Dot& dot) {
  return recto::residual_px(cameras[dot.camera], position, dot.px).norm();
}

// At the least pixel error.
std::optional<Eigen::Vector3d> meet_dots(std::span<const Camera> cameras,
                                         std::span<const Dot> dots) {
  std::optional<Eigen::Vector3d> position = meet_rays(cameras, dots, 0);
  for (int round = 0; round < 2 && position; ++round) {
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d right = Eigen::Vector3d::Zero();
    for (const Dot& dot : dots) {
      const Camera& camera = cameras[dot.camera];
      const PhotoPoint at = project(camera.lens, camera.camera_from_world, *position);
      const Eigen::Matrix<double, 2, 3> by_point =
          at.px_by_seen * camera.camera_from_world.leftCols<3>();
      normal += by_point.transpose() * by_point, right += by_point.transpose() * (dot.px - at.px);
    }
    *position += normal.inverse() * right;
  }
  const auto is_seen = [&](const Dot& dot) {
    return std::isfinite(miss_px(cameras, *position, dot));
  };
  return position && std::ranges::all_of(dots, is_seen) ? position : std::nullopt;
}

// Per coordinate, from the median residual with no dot left out.
double noise_of_points(std::span<const SeenPoint> seen, std::span<const Camera> cameras) {
  std::vector<double> noises;
  for (const SeenPoint& one : seen) {
    const std::optional<PlacedPoint> point = place_point(cameras, one.dots);
    if (!point) continue;
    double squares = 0;
    for (const Dot& dot : point->dots)
      squares += std::pow(miss_px(cameras, point->position, dot), 2);
    // The median of a chi-square is about 0.6 below its degrees of freedom.
    noises.push_back(std::sqrt(squares / (2 * double(point->dots.size()) - 3.6)));
  }
  return noises.empty() ? INFINITY : lower_median(noises);
}

// Every two dots whose rays meet propose a point, and those that most cameras see are taken first.
void match_frame(const Frame& frame, const RigFit& fit, std::vector<SeenPoint>& points) {
  std::vector<Dot> dots;
  for (const View& view : frame.views) {
    for (const Dot& dot : view.dots) dots.push_back({dot.camera, 0, dot.px});
  }
  if (dots.size() > most_dots_matched) return;
  const double gate_px = std::max(1.5, point_gate_in_sigmas * fit.noise_px);
  std::vector<std::vector<int>> proposals;
  for (std::size_t one = 0; one < dots.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      if (dots[one].camera == dots[other].camera) continue;
      const auto position = meet_rays(fit.cameras, std::array{dots[one], dots[other]}, 0);
      if (!position || !(miss_px(fit.cameras, *position, dots[one]) < gate_px)) continue;
      std::vector<int> near;
      for (int index = 0; index < std::ssize(dots); ++index) {
        if (miss_px(fit.cameras, *position, dots[index]) < 2 * gate_px) near.push_back(index);
      }
      const auto camera_of = [&](int index) { return dots[index].camera; };
      if (near.size() >= 2 && std::ranges::adjacent_find(near, {}, camera_of) == near.end())
        proposals.push_back(std::move(near));
    }
  }
  std::ranges::sort(proposals, [](const std::vector<int>& one, const std::vector<int>& other) {
    return one.size() != other.size() ? one.size() > other.size() : one < other;
  });
  proposals.erase(std::unique(proposals.begin(), proposals.end()), proposals.end());
  std::vector<int> claims(dots.size());
  for (const std::vector<int>& proposal : proposals) {
    for (const int index : proposal) ++claims[index];
  }
  std::vector<bool> is_taken(dots.size());
  for (const std::vector<int>& proposal : proposals) {
    // Two rays may meet by chance, so they must have no rival.
    const auto is_doubtful = [&](int index) {
      return is_taken[index] || (proposal.size() == 2 && claims[index] > 1);
    };
    if (std::ranges::any_of(proposal, is_doubtful)) continue;
    SeenPoint& point = points.emplace_back(SeenPoint{frame.number});
    for (const int index : proposal) point.dots.push_back(dots[index]), is_taken[index] = true;
  }
}

bool needs_matching(const Frame& frame) {
  return std::ranges::any_of(
      frame.views, [](const View& view) { return !view.is_labelled() && view.dots.size() > 1; });
}

std::vector<SeenPoint> points_in(std::span<const Frame> frames, const RigFit& fit) {
  constexpr std::size_t most_frames_matched = 300;
  std::vector<SeenPoint> points = labelled_points(frames);
  std::vector<const Frame*> unmatched;
  for (const Frame& frame : frames) {
    if (needs_matching(frame)) unmatched.push_back(&frame);
  }
  for (const Frame* frame : even_sample(std::move(unmatched), most_frames_matched)) {
    throw_if_stopped();
    match_frame(*frame, fit, points);
  }
  return even_sample(std::move(points), most_background_points);
}

}  // namespace

std::vector<SeenPoint> labelled_points(std::span<const Frame> frames) {
  std::vector<SeenPoint> points;
  for (const Frame& frame : frames) {
    throw_if_stopped();
    if (needs_matching(frame)) continue;
    std::map<int, std::vector<Dot>> by_label;
    for (const View& view : frame.views) {
      for (const Dot& dot : view.dots) by_label[dot.marker].push_back({dot.camera, 0, dot.px});
    }
    for (auto& [label, dots] : by_label) {
      if (dots.size() >= 2) points.push_back({frame.number, std::move(dots)});
    }
  }
  return even_sample(std::move(points), most_background_points);
}

std::vector<SeenPoint> matched_points(std::span<const Frame> frames, const RigFit& fit,
                                      std::span<const CameraClock> clocks) {
  std::vector<SeenPoint> points = points_in(frames, fit);
  if (frames.empty() || std::ranges::all_of(clocks, &CameraClock::is_in_step)) return points;
  const Timeline timeline({{.shape = Target::Shape::frame}, {frames.begin(), frames.end()}},
                          int(fit.cameras.size()));
  std::vector<SeenPoint> moved = points_in(timeline.resampled(clocks).frames, fit);
  const bool is_better =
      moved.size() > 2 * points.size() ||
      (2 * moved.size() > points.size() &&
       noise_of_points(moved, fit.cameras) < 0.8 * noise_of_points(points, fit.cameras));
  return is_better ? moved : points;
}

std::optional<PlacedPoint> place_point(std::span<const Camera> cameras, std::span<const Dot> dots,
                                       std::span<const double> gate_px) {
  PlacedPoint point;
  std::ranges::copy_if(dots, std::back_inserter(point.dots),
                       [&](const Dot& dot) { return cameras[dot.camera].has_pose; });
  while (point.dots.size() >= 2) {
    const std::optional<Eigen::Vector3d> position = meet_dots(cameras, point.dots);
    if (!position) break;
    point.position = *position;
    if (gate_px.empty()) return point;
    const auto gates_away = [&](const Dot& dot) {
      return miss_px(cameras, point.position, dot) / gate_px[dot.camera];
    };
    const auto worst = std::ranges::max_element(point.dots, {}, gates_away);
    if (gates_away(*worst) < 1) return point;
    point.dots.erase(worst);
    // Two rays of three may meet by chance, and do not show which is wrong.
    if (point.dots.size() == 2) break;
  }
  return std::nullopt;
}

void place_background(std::span<const SeenPoint> seen, RigFit& fit, std::vector<double> gate_px) {
  // They count for less only where they are clearly noisier than the target's dots.
  constexpr double tolerated_ratio = 1.5;
  fit.points.clear();
  const double noise_px = noise_of_points(seen, fit.cameras);
  if (!std::isfinite(noise_px)) return;
  fit.point_weight = std::min(1.0, tolerated_ratio * fit.noise_px / noise_px);
  for (double& gate : gate_px) gate = std::max(gate, point_gate_in_sigmas * noise_px);
  for (const SeenPoint& one : seen) {
    if (auto point = place_point(fit.cameras, one.dots, gate_px))
      fit.points.push_back(std::move(*point));
  }
}

}  // namespace recto::calibration
