// Two cameras' corners have one epipolar geometry only if they are of the same moments. That needs
// no lens and no pose.
#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <optional>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/statistics.hpp"
#include "pipeline/calibration/boards/scouting.hpp"

namespace recto::calibration {
namespace {

// docs/video.md states the first.
constexpr double farthest_offset_s = 60, longest_bridge_s = 0.45;

// In diagonals from the image's centre, by id. A corner that is not seen is not a number.
struct BoardShot {
  double time_s = 0;
  std::vector<Eigen::Vector2d> corners;
  Eigen::Vector2d middle;
};

std::vector<BoardShot> shots_of(const ScoutedVideo& video, bool is_symmetrical) {
  const auto scaled = [&](const Eigen::Vector2d& px) -> Eigen::Vector2d {
    return (px - video.size_px / 2) / video.size_px.norm();
  };
  std::vector<BoardShot> shots;
  for (const Glimpse& glimpse : video.glimpses) {
    if (!glimpse.shows_board()) continue;
    const Eigen::Vector2d middle = scaled(middle_px(*glimpse.board));
    BoardShot& shot = shots.emplace_back(BoardShot{glimpse.time_s, {middle}, middle});
    if (is_symmetrical) continue;
    shot.corners.assign(glimpse.board->corners.back().id + 1, {NAN, NAN});
    for (const BoardCorner& corner : glimpse.board->corners)
      shot.corners[corner.id] = scaled(corner.in_photo);
  }
  return shots;
}

using PointPair = std::array<Eigen::Vector3d, 2>;

// The median Sampson distance from the matrix of the eight-point algorithm.
double epipolar_miss(std::span<const PointPair> pairs) {
  Eigen::MatrixXd design(pairs.size(), 9);
  for (int row = 0; row < std::ssize(pairs); ++row) {
    for (int at = 0; at < 9; ++at) design(row, at) = pairs[row][0][at / 3] * pairs[row][1][at % 3];
  }
  const Eigen::Matrix3d matrix =
      Eigen::Matrix3d::Map(symmetric_eigen(normal_matrix(design)).vectors.data());
  std::vector<double> misses;
  for (const auto& [first, second] : pairs) {
    const Eigen::Vector3d line = matrix * first, back = matrix.transpose() * second;
    const double slope = std::sqrt(line.head<2>().squaredNorm() + back.head<2>().squaredNorm());
    misses.push_back(slope > 0 ? std::abs(second.dot(line)) / slope : 1);
  }
  return std::max(quantile_of(misses, 0.5), 1e-5);
}

struct OffsetTrial {
  double offset_s = 0;  // What is added to the second camera's times.
  double miss = INFINITY;
  int shared = 0;
};

// Each moment of one camera, with the other's shots before and after it.
struct SharedMoment {
  const BoardShot *exact, *before, *after;
  double share;
  bool is_of_first;
};

void add_shared(std::span<const BoardShot> exact, std::span<const BoardShot> between,
                double offset_s, bool is_of_first, std::vector<SharedMoment>& moments) {
  // A board at rest fits any geometry, so it counts once.
  constexpr double least_move = 0.005;
  Eigen::Vector2d own_rest(1, 1), other_rest(1, 1);
  std::size_t next = 1;
  for (const BoardShot& shot : exact) {
    const double time_s = shot.time_s - offset_s;
    while (next < between.size() && between[next].time_s < time_s) ++next;
    if (next >= between.size()) return;
    const BoardShot &before = between[next - 1], &after = between[next];
    const double span_s = after.time_s - before.time_s;
    if (span_s > longest_bridge_s || time_s < before.time_s ||
        (shot.middle - own_rest).norm() < least_move ||
        (after.middle - other_rest).norm() < least_move) {
      continue;
    }
    own_rest = shot.middle, other_rest = after.middle;
    moments.push_back({&shot, &before, &after, (time_s - before.time_s) / span_s, is_of_first});
  }
}

OffsetTrial try_offset(std::span<const BoardShot> first, std::span<const BoardShot> second,
                       double offset_s) {
  constexpr std::size_t fewest_moments = 16, fewest_pairs = 24, most_moments = 48;
  std::vector<SharedMoment> moments;
  add_shared(first, second, offset_s, true, moments);
  add_shared(second, first, -offset_s, false, moments);
  if (moments.size() < fewest_moments) return {offset_s};
  std::vector<PointPair> pairs;
  const std::size_t count = std::min(moments.size(), most_moments);
  for (std::size_t at = 0; at < count; ++at) {
    const auto& [exact, before, after, share, is_of_first] = moments[at * moments.size() / count];
    const std::size_t ids =
        std::min({exact->corners.size(), before->corners.size(), after->corners.size()});
    for (std::size_t id = at % (1 + ids / 3); id < ids; id += 1 + ids / 3) {
      const Eigen::Vector2d &own = exact->corners[id], &start = before->corners[id];
      const Eigen::Vector2d other = start + share * (after->corners[id] - start);
      if (std::isnan(own.x() + other.x())) continue;
      PointPair& pair = pairs.emplace_back(PointPair{own.homogeneous(), other.homogeneous()});
      if (!is_of_first) std::swap(pair[0], pair[1]);
    }
  }
  if (pairs.size() < fewest_pairs) return {offset_s};
  return {offset_s, epipolar_miss(pairs), int(moments.size())};
}

struct PairOffset {
  std::array<int, 2> videos{};
  double offset_s = 0, evidence = 0;
};

void find_pair_offset(std::span<const BoardShot> first, std::span<const BoardShot> second,
                      double step_s, PairOffset& pair) {
  constexpr double coarse_s = 0.1;
  std::vector<OffsetTrial> trials;
  std::vector<double> misses;
  const int steps = int(farthest_offset_s / coarse_s);
  for (int step = -steps; step <= steps; ++step) {
    throw_if_stopped();
    const OffsetTrial trial = try_offset(first, second, step * coarse_s);
    if (trial.shared > 0) trials.push_back(trial), misses.push_back(trial.miss);
  }
  if (trials.empty()) return;
  // A short overlap fits by chance more easily than a long one, and lenses hide any fit that is
  // finer than about a pixel.
  const double clear_miss = quantile_of(misses, 0.6) / 3;
  const auto evidence = [&](const OffsetTrial& trial) {
    constexpr int free_moments = 12;
    return trial.shared == 0
               ? 0
               : (trial.shared - free_moments) * std::log(clear_miss / std::max(trial.miss, 7e-4));
  };
  OffsetTrial best = std::ranges::max(trials, {}, evidence);
  const double middle_s = std::round(best.offset_s / step_s) * step_s;
  const int fine_steps = int(std::ceil(coarse_s / step_s));
  best.miss = INFINITY;
  for (int step = -fine_steps; step <= fine_steps; ++step) {
    const OffsetTrial trial = try_offset(first, second, middle_s + step * step_s);
    if (trial.miss < best.miss) best = trial;
  }
  const OffsetTrial in_step = try_offset(first, second, 0);
  const bool is_far = std::abs(best.offset_s) > 1;
  if (in_step.miss < 1.3 * best.miss || (is_far && evidence(in_step) > evidence(best) / 2))
    best = in_step;
  pair.offset_s = best.offset_s, pair.evidence = evidence(best);
}

}  // namespace

Eigen::Vector2d middle_px(const FoundBoard& board) {
  Eigen::Vector2d sum(0, 0);
  for (const BoardCorner& corner : board.corners) sum += corner.in_photo;
  return sum / double(board.corners.size());
}

std::vector<double> rough_offsets_s(std::span<const ScoutedVideo> videos, bool is_symmetrical,
                                    double step_s) {
  std::vector<std::vector<BoardShot>> shots;
  std::vector<PairOffset> pairs;
  std::vector<int> groups;
  for (int video = 0; video < std::ssize(videos); ++video) {
    shots.push_back(shots_of(videos[video], is_symmetrical));
    groups.push_back(video);
    for (int other = 0; other < video; ++other) pairs.push_back({{other, video}});
  }
  for_each_in_parallel(int(pairs.size()), [&](int index) {
    const auto [first, second] = pairs[index].videos;
    find_pair_offset(shots[first], shots[second], step_s, pairs[index]);
  });
  // The pairs that are in step, and then the surest, join the videos into groups. Each is on the
  // clock of its first video.
  std::ranges::stable_sort(pairs, std::greater(), [](const PairOffset& pair) {
    return std::pair(pair.offset_s == 0, pair.evidence);
  });
  std::vector<double> offsets_s(videos.size());
  for (const PairOffset& pair : pairs) {
    const auto [first, second] = pair.videos;
    if (!(pair.evidence > 0) || groups[first] == groups[second]) continue;
    const double shift_s = offsets_s[first] + pair.offset_s - offsets_s[second];
    const bool moves_second = groups[second] > groups[first];
    const int kept = std::min(groups[first], groups[second]),
              moved = std::max(groups[first], groups[second]);
    for (std::size_t video = 0; video < videos.size(); ++video) {
      if (groups[video] == moved)
        groups[video] = kept, offsets_s[video] += moves_second ? shift_s : -shift_s;
    }
  }
  return offsets_s;
}

}  // namespace recto::calibration
