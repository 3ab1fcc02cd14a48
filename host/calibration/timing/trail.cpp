#include "host/calibration/timing/trail.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/stop.hpp"
#include "host/geometry/homography.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

std::optional<KeyPoints> ends_of_wand(const Target& wand, const std::vector<Dot>& dots,
                                      const Lens<double>& lens) {
  KeyPoints keys = KeyPoints::Zero();
  for (int end = 0; end < 2; ++end) {
    const auto dot = std::ranges::find(dots, wand.gauges[0][end], &Dot::marker);
    if (dot == dots.end()) return std::nullopt;
    keys.col(end) = ray_of(lens, dot->px).head<2>();
  }
  return keys;
}

// Through a homography, since each view may show other corners.
std::optional<KeyPoints> places_on_board(const Target& board, const std::vector<Dot>& dots,
                                         const Lens<double>& lens) {
  std::vector<PlaneMatch> matches;
  for (const Dot& dot : dots) matches.push_back({board.markers[dot.marker].head<2>(), dot.px});
  const auto leaves_line = [&](int axis) {
    const double line = matches[matches.size() / 2].on_plane[axis];
    return std::ranges::count_if(
               matches, [&](const PlaneMatch& match) { return match.on_plane[axis] != line; }) >= 2;
  };
  if (matches.size() < 6 || !leaves_line(0) || !leaves_line(1)) return std::nullopt;
  const Eigen::Matrix3d ray_from_board = linear_homography(matches, lens);
  const Eigen::Vector3d low = board.markers.front(), span = board.markers.back() - low;
  KeyPoints keys;
  for (int key = 0; key < 4; ++key) {
    const Eigen::Vector3d ray =
        ray_from_board * Eigen::Vector3d(low.x() + span.x() * (key % 2 == 0 ? 0.15 : 0.85),
                                         low.y() + span.y() * (key < 2 ? 0.15 : 0.85), 1);
    keys.col(key) = ray.head<2>() / ray.z();
  }
  return keys;
}

void drop_jumps(Trail& trail) {
  std::vector<double> swerves(trail.frames.size()), known, steps, moving_steps;
  for (std::size_t i = 1; i + 1 < trail.frames.size(); ++i) {
    if (trail.frames[i + 1] - trail.frames[i - 1] != 2) continue;
    const KeyPoints &before = trail.points[i - 1], &after = trail.points[i + 1];
    swerves[i] = (before + after - 2 * trail.points[i]).norm();
    known.push_back(swerves[i]), steps.push_back((after - before).norm() / 2);
    if (!trail.rests(before, after) && swerves[i] < steps.back())
      moving_steps.push_back(steps.back());
  }
  const double step = quantile_of(moving_steps.size() > 10 ? moving_steps : steps, 0.6);
  const double most = 6 * quantile_of(known, 0.5) + step;
  trail.usual_step = step / std::sqrt(trail.count);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < swerves.size(); ++i) {
    // A wrong dot makes its neighbours swerve half as much.
    if (swerves[i] > most && swerves[i] > 0.7 * std::max(swerves[i - 1], swerves[i + 1])) continue;
    trail.frames[kept] = trail.frames[i], trail.points[kept++] = trail.points[i];
  }
  trail.frames.resize(kept), trail.points.resize(kept);
}

void normalise(Trail& trail) {
  std::vector<KeyPoints> moving;
  for (const KeyPoints& keys : trail.points) {
    if (moving.empty() || !trail.rests(moving.back(), keys)) moving.push_back(keys);
  }
  if (moving.empty()) return;
  std::vector<double> xs, ys, distances;
  for (const KeyPoints& keys : moving) xs.push_back(keys(0, 0)), ys.push_back(keys(1, 0));
  const Eigen::Vector2d middle(lower_median(xs), lower_median(ys));
  for (const KeyPoints& keys : moving)
    distances.push_back((keys.leftCols(trail.count).colwise() - middle).norm() /
                        std::sqrt(trail.count));
  const double spread = trail.pixel + quantile_of(distances, 0.75);
  for (KeyPoints& keys : trail.points) {
    keys.leftCols(trail.count).colwise() -= middle;
    keys /= spread;
  }
  trail.usual_step /= spread, trail.pixel /= spread;
}

}  // namespace

bool Trail::rests(const KeyPoints& before, const KeyPoints& now) const {
  constexpr double resting_px = 3;
  return (now - before).norm() < resting_px * pixel * std::sqrt(count);
}

KeyPoints Trail::reversed(KeyPoints keys) const {
  for (int key = 0; key < count / 2; ++key) keys.col(key).swap(keys.col(count - 1 - key));
  return keys;
}

std::optional<KeyPoints> Trail::at(std::int64_t frame, double lag) const {
  const double whole = std::ceil(lag), share = whole - lag;
  const std::int64_t before = frame - std::int64_t(whole);
  const std::ptrdiff_t i = std::ranges::lower_bound(frames, before) - frames.begin();
  const auto has = [&](int later) {
    return i + later >= 0 && i + later < std::ssize(frames) && frames[i + later] == before + later;
  };
  if (!has(0)) return std::nullopt;
  if (share == 0) return points[i];
  if (!has(1)) return std::nullopt;
  KeyPoints keys = points[i] + share * (points[i + 1] - points[i]);
  if (has(-1) && has(2)) {
    keys += share * (share - 1) / 4 * (points[i - 1] - points[i] - points[i + 1] + points[i + 2]);
  }
  return keys;
}

Trail trail_of(const Recording& recording, const Camera& camera, int index) {
  const Target& target = recording.target;
  const bool is_wand = target.shape == Target::Shape::wand;
  Trail trail{.count = is_wand ? 2 : 4,
              .is_reversible = !target.reversed.empty(),
              .pixel = 1 / camera.lens.fx};
  for (const Frame& frame : recording.frames) {
    throw_if_stopped();
    const View* view = frame.view_of(index);
    if (!view || view->readings.empty()) continue;
    std::optional<KeyPoints> keys =
        (is_wand ? ends_of_wand : places_on_board)(target, view->readings[0], camera.lens);
    if (!keys || !keys->allFinite()) continue;
    trail.is_reversible |= !view->is_labelled();
    if (trail.is_reversible && !trail.frames.empty() && trail.frames.back() + 1 == frame.number &&
        2 * (trail.reversed(*keys) - trail.points.back()).norm() <
            (*keys - trail.points.back()).norm()) {
      keys = trail.reversed(*keys);
    }
    trail.frames.push_back(frame.number), trail.points.push_back(*keys);
  }
  drop_jumps(trail);
  normalise(trail);
  return trail;
}

}  // namespace recto::calibration
