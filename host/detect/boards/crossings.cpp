#include "host/detect/boards/crossings.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "host/detect/detail/pyramid.hpp"

namespace recto {
namespace {

constexpr double smoothing_px = 1.1, ring_px = 2.5, shortest_side_px = 5;
constexpr int crossing_margin_px = 5;
// Sharp squares that differ by 4 grey levels.
constexpr float least_strength = 0.6F;
constexpr std::size_t most_crossings = 2000;

// The negative determinant of the Hessian.
void saddle_response(const cv::Mat_<float>& smooth, int y, float* response) {
  const float *above = smooth[y - 1], *here = smooth[y], *below = smooth[y + 1];
  for (int x = 1; x < smooth.cols - 1; ++x) {
    const float xx = here[x - 1] + here[x + 1] - 2 * here[x],
                yy = above[x] + below[x] - 2 * here[x];
    const float xy = (above[x - 1] + below[x + 1] - above[x + 1] - below[x - 1]) / 4;
    response[x] = xy * xy - xx * yy;
  }
}

}  // namespace

Crossings::Crossings(const cv::Mat& grey) {
  grey.convertTo(smooth_, CV_32F);
  cv::GaussianBlur(smooth_, smooth_, {7, 7}, smoothing_px);
  cv::Mat_<float> rows(3, grey.cols, 0.0F);
  for (int y = crossing_margin_px - 2; y < grey.rows - crossing_margin_px; ++y) {
    saddle_response(smooth_, y + 1, rows[(y + 1) % 3]);
    if (y < crossing_margin_px) continue;
    const float *above = rows[(y - 1) % 3], *here = rows[y % 3], *below = rows[(y + 1) % 3];
    for (int x = crossing_margin_px; x < grey.cols - crossing_margin_px; ++x) {
      if (here[x] < least_strength * least_strength ||
          here[x] <= std::max({above[x - 1], above[x], above[x + 1], here[x - 1]}) ||
          here[x] < std::max({here[x + 1], below[x - 1], below[x], below[x + 1]})) {
        continue;
      }
      if (auto saddle = saddle_near(x, y)) saddles_.push_back(*saddle);
    }
  }
  std::ranges::stable_sort(saddles_, std::greater(), &Saddle::strength);
  if (saddles_.size() > most_crossings) saddles_.resize(most_crossings);
  by_y_.resize(saddles_.size());
  std::iota(by_y_.begin(), by_y_.end(), 0);
  std::ranges::stable_sort(by_y_, {}, [&](int index) { return px(index).y(); });
}

float Crossings::grey_at(const Eigen::Vector2d& px) const {
  const int x = int(px.x()), y = int(px.y());
  const float across = float(px.x() - x), down = float(px.y() - y);
  const float *above = smooth_[y] + x, *below = smooth_[y + 1] + x;
  const float top = above[0] + across * (above[1] - above[0]);
  return top + down * (below[0] + across * (below[1] - below[0]) - top);
}

// Unlike the corner of a single square, a crossing has no slope and looks the same upside down.
std::optional<Crossings::Saddle> Crossings::saddle_near(int x, int y) const {
  const auto at = [&](int right, int down) { return double(smooth_(y + down, x + right)); };
  const double xy = (at(-1, -1) + at(1, 1) - at(1, -1) - at(-1, 1)) / 4;
  Saddle saddle;
  saddle.hessian << at(-1, 0) + at(1, 0) - 2 * at(0, 0), xy, xy,
      at(0, -1) + at(0, 1) - 2 * at(0, 0);
  const Eigen::Vector2d slope((at(1, 0) - at(-1, 0)) / 2, (at(0, 1) - at(0, -1)) / 2);
  const Eigen::Vector2d step = -saddle.hessian.inverse() * slope;
  if (!(step.norm() < 1.4)) return std::nullopt;
  saddle.px = Eigen::Vector2d(x, y) + step;
  saddle.strength = std::sqrt(std::abs(saddle.hessian.determinant()));

  static const auto ring = [] {
    std::array<Eigen::Vector2d, 6> half;
    for (int i = 0; i < 6; ++i) {
      const double angle = std::numbers::pi * i / 6;
      half[i] = ring_px * Eigen::Vector2d(std::cos(angle), std::sin(angle));
    }
    return half;
  }();
  Eigen::Array<double, 6, 1> even, odd;
  for (int i = 0; i < 6; ++i) {
    const double here = grey_at(saddle.px + ring[i]), opposite = grey_at(saddle.px - ring[i]);
    even[i] = here + opposite, odd[i] = here - opposite;
  }
  if (odd.square().sum() > 0.25 * (even - even.mean()).square().sum()) return std::nullopt;
  return saddle;
}

bool Crossings::share_an_edge(const Saddle& one, const Saddle& other) const {
  const Eigen::Vector2d side = other.px - one.px, along = side.normalized();
  const Eigen::Vector2d across(-along.y(), along.x());
  // How fast the edge's contrast grows on leaving each end.
  const double from_one = across.dot(one.hessian * along);
  const double from_other = -across.dot(other.hessian * along);
  if (from_one * from_other < 0.2 * one.strength * other.strength) return false;
  const double least = 1.2 * std::min(one.strength, other.strength);
  return std::ranges::all_of(std::array{0.5, 0.2, 0.8, 0.35, 0.65}, [&](double share) {
    const Eigen::Vector2d at = one.px + share * side;
    const double contrast = grey_at(at + 1.2 * across) - grey_at(at - 1.2 * across);
    return (from_one > 0 ? contrast : -contrast) > least;
  });
}

// Of those that are not far weaker, the nearest first.
std::vector<int> Crossings::nearest_to(int index) const {
  // The markers of a ChArUco board have crossings of their own, which lie nearer than its corners.
  constexpr std::size_t wanted = 20;
  const Saddle& saddle = saddles_[index];
  const auto y_of = [&](int other) { return px(other).y(); };
  std::vector<std::pair<double, int>> near;
  for (double reach_px = 48;
       near.size() < wanted && reach_px < 2 * std::max(smooth_.cols, smooth_.rows); reach_px *= 2) {
    near.clear();
    for (auto other = std::ranges::lower_bound(by_y_, saddle.px.y() - reach_px, {}, y_of);
         other != by_y_.end() && y_of(*other) < saddle.px.y() + reach_px; ++other) {
      const double squared = (px(*other) - saddle.px).squaredNorm();
      if (squared < reach_px * reach_px && squared > shortest_side_px * shortest_side_px &&
          saddles_[*other].strength > saddle.strength / 4) {
        near.emplace_back(squared, *other);
      }
    }
  }
  std::ranges::sort(near);
  std::vector<int> nearest(std::min(near.size(), wanted));
  for (std::size_t at = 0; at < nearest.size(); ++at) nearest[at] = near[at].second;
  return nearest;
}

const std::vector<int>& Crossings::neighbours_of(int index) {
  const auto [entry, is_new] = neighbours_.try_emplace(index);
  std::vector<int>& found = entry->second;
  if (!is_new) return found;
  for (const int other : nearest_to(index)) {
    if (found.size() < 4 && share_an_edge(saddles_[index], saddles_[other])) found.push_back(other);
  }
  return found;
}

std::optional<std::array<Eigen::Vector2d, 4>> Crossings::square_at(int index) {
  const std::vector<int>& sides = neighbours_of(index);
  for (const int right : sides) {
    for (const int below : sides) {
      const Eigen::Vector2d across = px(right) - px(index), down = px(below) - px(index);
      if (turn(across, down) < 0.3 * across.norm() * down.norm()) continue;
      for (const int far : neighbours_of(right)) {
        const double miss_px = (px(far) - px(right) - down).norm();
        if (miss_px < 0.35 * std::min(across.norm(), down.norm()) &&
            share_an_edge(saddles_[below], saddles_[far])) {
          return std::array{px(index), px(right), px(below), px(far)};
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace recto
