#include "host/calibration/timing/trail_pair.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/stop.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/statistics.hpp"
#include "host/geometry/two_views.hpp"

namespace recto::calibration {
namespace {

constexpr std::size_t most_moments = 2500, frames_in_trial = 100;

struct PairedKeys {
  const KeyPoints* first;
  KeyPoints second;
  double weight = 1;
};

Eigen::Vector3d as_ray(const Eigen::Vector2d& point) { return {point.x(), point.y(), 1}; }

double squared_miss(const Eigen::Matrix3d& fundamental, const KeyPoints& first,
                    const KeyPoints& second, int count) {
  double sum = 0;
  for (int key = 0; key < count; ++key) {
    sum += epipolar_square(fundamental, {as_ray(first.col(key)), as_ray(second.col(key))});
  }
  return std::isfinite(sum) ? sum / count : 1;
}

// The weighted eight-point algorithm. The middles of the key points agree whichever way round
// those are.
Eigen::Matrix3d weighted_fundamental(std::span<const PairedKeys> pairs, int count,
                                     bool of_middles) {
  Eigen::Matrix<double, 9, 9> normal = Eigen::Matrix<double, 9, 9>::Zero();
  const auto add = [&](const Eigen::Vector2d& first, const Eigen::Vector2d& second, double weight) {
    Eigen::Vector<double, 9> row;
    row << first.x() * as_ray(second), first.y() * as_ray(second), as_ray(second);
    normal += (weight * row).lazyProduct(row.transpose());
  };
  for (const auto& [first, second, weight] : pairs) {
    if (of_middles) add(first->rowwise().sum() / count, second.rowwise().sum() / count, weight);
    for (int key = 0; key < count && !of_middles; ++key)
      add(first->col(key), second.col(key), weight);
  }
  return Eigen::Matrix3d::Map(symmetric_eigen(normal).vectors.col(0).eval().data());
}

}  // namespace

TrailPair::TrailPair(const Trail& first, const CameraClock& first_clock, const Trail& second)
    : second_(second), is_reversible_(first.is_reversible || second.is_reversible) {
  const std::size_t stride = 1 + first.frames.size() / most_moments;
  for (std::size_t index = 0; index < first.frames.size(); index += stride) {
    const std::int64_t own = first.frames[index];
    std::int64_t frame = own;
    for (int round = 0; round < 3; ++round) {
      frame +=
          std::llround((double(own - frame) + first_clock.lag_at(frame)) / (1 - first_clock.drift));
    }
    const std::optional<KeyPoints> keys = first.at(frame, first_clock.lag_at(frame));
    if (!keys) continue;
    if (moments_.empty() ||
        (frame > moments_.back().frame && !first.rests(moments_.back().keys, *keys))) {
      moments_.push_back({frame, *keys});
    }
  }
}

double TrailPair::squared_residual(const Eigen::Matrix3d& fundamental, const Moment& moment,
                                   double lag) const {
  const std::optional<KeyPoints> keys = second_.at(moment.frame, lag);
  if (!keys) return INFINITY;
  const double as_read = squared_miss(fundamental, moment.keys, *keys, second_.count);
  if (!is_reversible_) return as_read;
  return std::min(as_read,
                  squared_miss(fundamental, moment.keys, second_.reversed(*keys), second_.count));
}

ClockTrial TrailPair::trial(const CameraClock& clock, const CameraClock* rival) const {
  throw_if_stopped();
  ClockTrial best{clock};
  std::vector<PairedKeys> pairs;
  std::size_t stride = 1 + moments_.size() / frames_in_trial;
  for (;; stride /= 2) {
    pairs.clear();
    for (std::size_t index = 0; index < moments_.size(); index += stride) {
      const Moment& moment = moments_[index];
      if (rival && !second_.at(moment.frame, rival->lag_at(moment.frame))) continue;
      const std::optional<KeyPoints> keys = second_.at(moment.frame, clock.lag_at(moment.frame));
      if (keys) pairs.push_back({&moment.keys, *keys});
    }
    if (stride == 1 || 2 * pairs.size() >= frames_in_trial) break;
  }
  best.frames = int(pairs.size() * stride);
  if (pairs.size() < least_timed_frames) return best;

  const int count = second_.count;
  std::vector<double> squares(pairs.size());
  // Also turns each pair the way round that fits.
  const auto try_matrix = [&](const Eigen::Matrix3d& fundamental) {
    double logs = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      squares[i] = squared_miss(fundamental, *pairs[i].first, pairs[i].second, count);
      if (is_reversible_) {
        const KeyPoints turned = second_.reversed(pairs[i].second);
        const double square = squared_miss(fundamental, *pairs[i].first, turned, count);
        if (square < squares[i]) squares[i] = square, pairs[i].second = turned;
      }
      logs += std::log(squares[i] + least_trail_residual * least_trail_residual);
    }
    const double residual = std::exp(logs / 2 / double(pairs.size()));
    if (!(residual < best.residual)) return;
    best.residual = residual, best.fundamental = fundamental;
    const double soft_limit = 4 * lower_median(squares) + 1e-12;
    for (std::size_t i = 0; i < pairs.size(); ++i)
      pairs[i].weight = 1 / std::pow(1 + squares[i] / soft_limit, 2);
  };
  const Eigen::Matrix3d as_read = weighted_fundamental(pairs, count, false);
  if (is_reversible_) {
    try_matrix(weighted_fundamental(pairs, count, true));
    try_matrix(weighted_fundamental(pairs, count, true));
  }
  try_matrix(as_read);
  if (is_reversible_) try_matrix(best.fundamental);
  for (int round = 0; round < 3; ++round) try_matrix(weighted_fundamental(pairs, count, false));
  return best;
}

}  // namespace recto::calibration
