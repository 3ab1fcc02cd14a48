#include "host/markers/individuals/tracklets.hpp"

#include <algorithm>

#include "host/geometry/statistics.hpp"

namespace recto::identity {

// The median over their common parts, from where the tracklet was heading.
double TrackletFollower::Tracklet::distance_px(const Detection& next, float ticks,
                                               std::vector<double>& room) const {
  const float sizes_px = last.outline.size_px + next.outline.size_px;
  if (last.outline.distance_px(next.outline) > 2 * (sizes_px + reach_px(next, ticks))) {
    return HUGE_VAL;
  }
  room.clear();
  for_common_parts(last.keypoints, next.keypoints, [&](const Keypoint& from, const Keypoint& to) {
    const double x = to.x_px - from.x_px - ticks * vx_px, y = to.y_px - from.y_px - ticks * vy_px;
    room.push_back(x * x + y * y);
    return true;
  });
  return room.empty() ? HUGE_VAL : std::sqrt(quantile_of(room, 0.5));
}

double TrackletFollower::Tracklet::reach_px(const Detection& next, float ticks) const {
  const double size_px = std::max(last.outline.size_px, next.outline.size_px);
  if (!has_moved) return std::max(size_px, 30.0);
  const double step_px = std::sqrt(vx_px * vx_px + vy_px * vy_px);
  return std::max({0.35 * size_px, 2 * ticks * step_px, 4.0 * jitter_px, 10.0});
}

void TrackletFollower::Tracklet::move_to(const Detection& next, std::int64_t now,
                                         float distance_px) {
  float x = 0, y = 0, steps = 0;
  for_common_parts(last.keypoints, next.keypoints, [&](const Keypoint& from, const Keypoint& to) {
    x += to.x_px - from.x_px, y += to.y_px - from.y_px, steps += float(now - tick);
    return true;
  });
  const float news = has_moved ? 0.3F : 1;
  vx_px += news * (x / steps - vx_px), vy_px += news * (y / steps - vy_px);
  jitter_px += news * (distance_px - jitter_px);
  last = next, tick = now, has_moved = true;
}

void TrackletFollower::advance_to(std::int64_t frame) {
  constexpr std::int64_t longest_pause = 1'000'000;
  if (frame_) {
    const std::int64_t passed = frame - *frame_;
    step_ = std::min(step_.value_or(passed), passed);
    tick_ += std::min(passed / *step_, longest_pause);
  }
  frame_ = frame;
}

void TrackletFollower::follow(Instant& instant) {
  advance_to(instant.frame);
  instant.tick = tick_;
  std::vector<Detection>& all = instant.detections;
  for (auto first = all.begin(); first != all.end();) {
    const auto past =
        std::ranges::upper_bound(first, all.end(), first->camera, {}, &Detection::camera);
    follow_in(running_[first->camera], {first, past});
    first = past;
  }
}

void TrackletFollower::follow_in(std::vector<Tracklet>& running, std::span<Detection> detections) {
  std::erase_if(running, [&](const Tracklet& own) { return tick_ - own.tick > tracklet_patience; });
  const std::size_t rows = running.size(), columns = detections.size();
  distances_px_.clear();
  for (const Tracklet& own : running) {
    for (const Detection& seen : detections) {
      distances_px_.push_back(own.distance_px(seen, float(tick_ - own.tick), room_));
    }
  }
  const auto apart_px = [&](std::size_t row, std::size_t column) {
    return distances_px_[row * columns + column];
  };
  const auto has_rival = [&](std::size_t row, std::size_t column) {
    const int label = detections[column].label;
    const bool is_named = label == running[row].last.label && labels_[label] != LabelKind::place;
    const double own_px = apart_px(row, column);
    const double clear_px =
        is_named ? own_px : 2 * own_px + 0.05 * detections[column].outline.size_px;
    for (std::size_t other = 0; other < rows; ++other) {
      if (other != row && apart_px(other, column) <= clear_px) return true;
    }
    for (std::size_t other = 0; other < columns; ++other) {
      if (other != column && apart_px(row, other) <= clear_px) return true;
    }
    return false;
  };
  std::vector<bool> is_in_doubt(rows);
  std::vector<int> continued(columns, nobody);
  for (std::size_t column = 0; column < columns; ++column) {
    std::vector<std::size_t> in_reach;
    for (std::size_t row = 0; row < rows && continued[column] == nobody; ++row) {
      const Tracklet& own = running[row];
      if (apart_px(row, column) > own.reach_px(detections[column], float(tick_ - own.tick)))
        continue;
      in_reach.push_back(row);
      if (!has_rival(row, column)) continued[column] = int(row);
    }
    if (continued[column] != nobody) continue;
    for (const std::size_t row : in_reach) is_in_doubt[row] = true;
  }
  for (std::size_t column = 0; column < columns; ++column) {
    Detection& seen = detections[column];
    if (const int row = continued[column]; row != nobody) {
      seen.tracklet = running[row].last.tracklet;
      running[row].move_to(seen, tick_, float(apart_px(row, column)));
    } else {
      seen.tracklet = count_++;
      running.push_back({seen, tick_});
    }
  }
  // These would go on to rival their own successors.
  for (std::size_t row = rows; row-- > 0;) {
    if (is_in_doubt[row] && running[row].tick < tick_) running.erase(running.begin() + row);
  }
}

}  // namespace recto::identity
