#include "host/calibration/timing/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/base/stop.hpp"
#include "host/calibration/readings.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

constexpr std::size_t most_dots_followed = 24;  // Without labels, in one view.
constexpr double noise_swerve_px = 3;
constexpr double harmless_px = 0.2;
constexpr double farthest_extrapolation = 0.3;  // In frames.

// A swerve is the second difference of a dot's places.
bool is_steady(double swerve_px, double step_px) {
  return swerve_px < 0.8 * step_px + noise_swerve_px;
}

// The rig's frames to which this one of the camera's is the nearest.
std::vector<std::int64_t> rig_frames_near(const CameraClock& clock, std::int64_t own) {
  std::vector<std::int64_t> frames;
  const double rate = 1 - clock.drift;
  const std::int64_t reach = 1 + std::llround(1 / rate);
  double lag = clock.offset;
  for (std::size_t step = 0;; lag += clock.steps[step++].lost_frames) {
    const std::int64_t middle =
        own + std::llround((lag + clock.drift * double(own - clock.origin)) / rate);
    for (std::int64_t frame = middle - reach; frame <= middle + reach; ++frame) {
      const bool is_in_stretch = (step == 0 || frame >= clock.steps[step - 1].frame) &&
                                 (step == clock.steps.size() || frame < clock.steps[step].frame);
      if (is_in_stretch && frame - std::llround(clock.lag_at(frame)) == own)
        frames.push_back(frame);
    }
    if (step == clock.steps.size()) return frames;
  }
}

}  // namespace

void Timeline::CameraPaths::link_labelled(const Target& target, const Shot& one, const Shot& next) {
  std::vector<std::pair<int, int>> best;
  double least_px = INFINITY;
  for (const bool is_reversed : {false, true}) {
    if (is_reversed && target.reversed.empty()) break;
    std::vector<std::pair<int, int>> links;
    double sum_px = 0;
    for (int node = one.first_node; const Dot& dot : one.view->dots) {
      const std::vector<Dot>& later = next.view->dots;
      const auto same = std::ranges::find(
          later, is_reversed ? target.reversed[dot.marker] : dot.marker, &Dot::marker);
      if (same != later.end()) {
        links.emplace_back(node, next.first_node + int(same - later.begin()));
        sum_px += (same->px - dot.px).norm();
      }
      ++node;
    }
    // Labels are overruled only by a clearly shorter way.
    if (links.empty() || sum_px / double(links.size()) > least_px / 2) continue;
    least_px = sum_px / double(links.size());
    best = std::move(links);
  }
  for (const auto& [from, to] : best) nodes[from].after = to, nodes[to].before = from;
}

void Timeline::CameraPaths::link_unlabelled(const Shot& before, const Shot& shot,
                                            const Shot& after) {
  const auto end_of = [](const Shot& one) {
    return one.first_node + int(std::min(one.view->dots.size(), most_dots_followed));
  };
  for (int node = shot.first_node; node < end_of(shot); ++node) {
    double least_px = INFINITY;
    for (int from = before.first_node; from < end_of(before); ++from) {
      for (int to = after.first_node; to < end_of(after); ++to) {
        const double swerve_px = (nodes[from].px + nodes[to].px - 2 * nodes[node].px).norm();
        const double step_px = (nodes[to].px - nodes[from].px).norm() / 2;
        if (!is_steady(swerve_px, step_px / 2) || swerve_px + 0.1 * step_px >= least_px) continue;
        least_px = swerve_px + 0.1 * step_px;
        nodes[node].before = from, nodes[node].after = to;
      }
    }
    if (!std::isfinite(least_px)) continue;
    // The ends of a path have no choice of their own.
    Node &from = nodes[nodes[node].before], &to = nodes[nodes[node].after];
    if (from.after < 0) from.after = node;
    if (to.before < 0) to.before = node;
  }
}

void Timeline::CameraPaths::link(const Target& target) {
  const auto precedes_next = [&](std::size_t index) {
    return index + 1 < shots.size() && shots[index + 1].number == shots[index].number + 1 &&
           shots[index + 1].view->is_labelled() == shots[index].view->is_labelled();
  };
  std::size_t unlabelled_between = 0;
  for (std::size_t index = 0; index < shots.size(); ++index) {
    throw_if_stopped();
    if (!precedes_next(index)) continue;
    if (shots[index].view->is_labelled()) {
      link_labelled(target, shots[index], shots[index + 1]);
    } else if (index > 0 && precedes_next(index - 1)) {
      link_unlabelled(shots[index - 1], shots[index], shots[index + 1]);
      unlabelled_between += shots[index].view->dots.size();
    }
  }
  std::vector<double> steps_px, swerves_px;
  std::size_t steady = 0;
  for (const Node& node : nodes) {
    if (node.before < 0 || node.after < 0) continue;
    const Eigen::Vector2d &from = nodes[node.before].px, &to = nodes[node.after].px;
    steps_px.push_back((to - from).norm() / 2);
    swerves_px.push_back((from + to - 2 * node.px).norm());
    steady += is_steady(swerves_px.back(), steps_px.back());
  }
  is_continuous = 5 * steady > 3 * steps_px.size() && 4 * steady > unlabelled_between;
  if (!is_continuous) {
    for (Node& node : nodes) node.before = node.after = -1;
    return;
  }
  usual_step_px = quantile_of(steps_px, 0.75), usual_swerve_px = quantile_of(swerves_px, 0.5);
}

std::optional<Eigen::Vector2d> Timeline::CameraPaths::swerve_at(int node) const {
  if (node < 0 || nodes[node].before < 0 || nodes[node].after < 0) return std::nullopt;
  const Eigen::Vector2d in = nodes[node].px - nodes[nodes[node].before].px;
  const Eigen::Vector2d out = nodes[nodes[node].after].px - nodes[node].px;
  const double most_px =
      5 * std::max(usual_swerve_px, harmless_px) + 0.3 * std::min(in.norm(), out.norm());
  if ((out - in).norm() > most_px) return std::nullopt;
  return Eigen::Vector2d(out - in);
}

// Over several frames, where one shows more noise than motion. Nothing where one is enough.
std::optional<Eigen::Vector2d> Timeline::CameraPaths::slow_velocity_at(int node) const {
  constexpr int most_frames = 12;
  constexpr double swerves_in_clear_way = 5;
  int from = node, to = node, frames = 0;
  const auto way = [&] { return Eigen::Vector2d(nodes[to].px - nodes[from].px); };
  while (frames < most_frames && way().norm() < swerves_in_clear_way * usual_swerve_px &&
         swerve_at(from) && swerve_at(to))
    from = nodes[from].before, to = nodes[to].after, ++frames;
  if (frames < 2) return std::nullopt;
  return Eigen::Vector2d(way() / (2 * frames));
}

// By a cubic through four frames, or else a parabola through three that holds no wrong dot.
std::optional<Dot> Timeline::CameraPaths::moved(Dot dot, int node, double frames) const {
  const double share = std::abs(frames);
  const int ahead = frames < 0 ? nodes[node].before : nodes[node].after;
  const int behind = frames < 0 ? nodes[node].after : nodes[node].before;
  std::optional<Eigen::Vector2d> here = swerve_at(node), there = swerve_at(ahead);
  Eigen::Vector2d step = Eigen::Vector2d::Zero();
  if (here || there) {
    step = nodes[ahead].px - dot.px;
  } else if (here = swerve_at(behind); here && share < farthest_extrapolation) {
    step = dot.px - nodes[behind].px + *here;
  } else {
    if (share > 0 && (!is_continuous || share * usual_step_px > harmless_px)) return std::nullopt;
    return dot;
  }
  const Eigen::Vector2d first = here ? *here : *there, second = there ? *there : *here;
  dot.px += share * step + share * (share - 1) / 6 * ((2 - share) * first + (1 + share) * second);
  // This blend of central differences shares next to no noise with the place.
  const Eigen::Vector2d velocity = step + (share * second - (1 - share) * first) / 2;
  dot.px_per_frame = slow_velocity_at(node).value_or((frames < 0 ? -1 : 1) * velocity);
  return dot;
}

Timeline::Timeline(Recording recording, int camera_count)
    : recording_(std::move(recording)), cameras_(camera_count) {
  for (const Frame& frame : recording_.frames) {
    for (const View& view : frame.views) {
      CameraPaths& paths = cameras_[view.camera];
      paths.shots.push_back({frame.number, &view, int(paths.nodes.size())});
      for (const Dot& dot : view.dots) paths.nodes.push_back({dot.px});
    }
  }
  for (CameraPaths& paths : cameras_) paths.link(recording_.target);
  std::vector<int> next_node(camera_count);
  for (Frame& frame : recording_.frames) {
    for (View& view : frame.views) {
      for (Dot& dot : view.dots)
        dot = *cameras_[view.camera].moved(dot, next_node[view.camera]++, 0);
    }
  }
  add_readings(recording_);
}

Recording Timeline::resampled(std::span<const CameraClock> clocks) const {
  if (std::ranges::all_of(clocks, &CameraClock::is_in_step)) return recording_;
  std::map<std::int64_t, Frame> frames;
  for (std::size_t camera = 0; camera < cameras_.size(); ++camera) {
    for (const Shot& shot : cameras_[camera].shots) {
      throw_if_stopped();
      for (const std::int64_t number : rig_frames_near(clocks[camera], shot.number)) {
        const double later = double(number - shot.number) - clocks[camera].lag_at(number);
        for (int node = shot.first_node; const Dot& dot : shot.view->dots) {
          const std::optional<Dot> then = cameras_[camera].moved(dot, node++, later);
          if (then) frames.try_emplace(number, Frame{number}).first->second.add(*then);
        }
      }
    }
  }
  Recording result{recording_.target, {}, recording_.background};
  for (auto& [number, frame] : frames) result.frames.push_back(std::move(frame));
  add_readings(result);
  return result;
}

}  // namespace recto::calibration
