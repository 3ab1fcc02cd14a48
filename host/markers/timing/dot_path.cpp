#include "host/markers/timing/dot_path.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <tuple>

namespace recto {
namespace {

Eigen::Vector2d pixel_of(const MarkedDot& dot) { return {dot.x_px, dot.y_px}; }

// The nearest first.
template <int Most>
struct NearestDots {
  std::array<const MarkedDot*, Most> dots{};
  std::array<double, Most> squared_px;

  NearestDots(std::span<const MarkedDot> image, const Eigen::Vector2d& at) {
    squared_px.fill(HUGE_VAL);
    const auto middle = std::ranges::lower_bound(image, at.x(), {}, &MarkedDot::x_px);
    auto right = middle, left = middle;
    for (bool goes_on = true; goes_on;) {
      goes_on = false;
      if (right != image.end()) goes_on |= offer(*right++, at);
      if (left != image.begin()) goes_on |= offer(*--left, at);
    }
  }

  // False if no dot further along x can be nearer.
  bool offer(const MarkedDot& dot, const Eigen::Vector2d& at) {
    const Eigen::Vector2d apart = pixel_of(dot) - at;
    const double squared = apart.squaredNorm();
    if (squared >= squared_px.back()) return apart.x() * apart.x() < squared_px.back();
    int place = Most - 1;
    for (; place > 0 && squared_px[place - 1] > squared; --place) {
      dots[place] = dots[place - 1], squared_px[place] = squared_px[place - 1];
    }
    dots[place] = &dot, squared_px[place] = squared;
    return true;
  }
};

class DotFollower {
 public:
  DotFollower(const DotWindow& window, const MarkedDot& dot, double noise_px)
      : dot_(dot), variance_(noise_px * noise_px), squared_chance_px_(1e4 + 400 * variance_) {
    for (int place = 0; place < path_length; ++place) {
      images_[place] = std::ranges::equal_range(window[place], dot.marker, {}, &MarkedDot::marker);
      is_alone_ &= images_[place].size() <= 1;
    }
    best_.at(0) = &dot;
    if (is_alone_) return;
    // Within this distance of any place there is about one dot. The nearest is this dot itself.
    squared_chance_px_ =
        std::min(squared_chance_px_, NearestDots<4>(image(0), pixel_of(dot)).squared_px[3] / 3);
  }

  DotPath follow() {
    // The ticks of a path's second and third dot: the nearest ones that can be trusted.
    constexpr std::array<int, 2> starts[] = {{-1, 1}, {1, 2}, {-1, -2}, {-1, 2}, {1, -2},
                                             {-2, 2}, {1, 3}, {-1, -3}, {2, 3},  {-2, -3}};
    for (const auto [second, third] : starts) {
      if (try_start(second, NearestDots<1>(image(second), pixel_of(dot_)).dots[0], third, 0)) {
        return best_;
      }
    }
    if (!is_alone_) return follow_in_crowd();
    if (best_odds_ > least_odds) return best_;
    for (const int tick : {-1, 1}) {
      if (!image(tick).empty()) best_.at(tick) = image(tick).data();
    }
    return best_;
  }

 private:
  static constexpr double least_odds = 2, convincing_odds = 20'000;

  // How much likelier a dot is there on this path than by chance, with the path's own dot hidden.
  // Its miss follows Student's distribution, as real motion has sudden turns.
  double odds_of(double squared_miss_px, double noise_variance, double squared_bend_px) const {
    constexpr double hidden_share = 0.3;
    const double spread = 2.5 * noise_variance + squared_bend_px;
    return squared_chance_px_ * spread /
           ((squared_miss_px + spread) * (squared_miss_px + spread) * hidden_share);
  }

  std::span<const MarkedDot> image(int tick) const { return images_[path_reach + tick]; }

  // A dot may move further in a frame than its neighbours are from it.
  DotPath follow_in_crowd() {
    constexpr int most = 12;

    const NearestDots<most> before(image(-1), pixel_of(dot_)), after(image(1), pixel_of(dot_));
    for (int rank = 1; rank < most; ++rank) {
      if (try_start(-1, before.dots[rank], 1, rank) || try_start(-1, before.dots[rank], -2, rank) ||
          try_start(1, after.dots[rank], 2, rank)) {
        return best_;
      }
    }
    // Most wrong paths have less than half the evidence that a true one would have here.
    const double usual_variance = 20 * variance_;
    const double needed_odds = std::pow(odds_of(2 * usual_variance, usual_variance, 0), 2.5);
    if (best_odds_ < std::min(needed_odds, 1000.0)) best_ = {}, best_.at(0) = &dot_;
    return best_;
  }

  // True if no other start need be tried.
  bool try_start(int second, const MarkedDot* neighbour, int third, int rank) {
    if (neighbour == nullptr || image(third).empty()) return false;
    const Eigen::Vector2d velocity = (pixel_of(*neighbour) - pixel_of(dot_)) / second;
    const NearestDots<1> met(image(third), pixel_of(dot_) + third * velocity);
    const double ratio = double(third) / second, speed_px = velocity.norm();
    const double variance = variance_ * (1 + ratio * ratio + (1 - ratio) * (1 - ratio));
    const double bend_px = 0.1 * speed_px * third * (third - second);
    double odds = odds_of(met.squared_px[0], variance, bend_px * bend_px);
    if (!is_alone_ && odds < 0.3) return false;
    odds /= (1 + rank) * second * second;
    DotPath path;
    path.at(0) = &dot_, path.at(second) = neighbour, path.at(third) = met.dots[0];
    bool is_smooth = std::sqrt(met.squared_px[0]) < 5 * std::sqrt(variance) + 0.2 * speed_px;
    for (const int tick : {-1, 1, -2, 2, -3, 3}) {
      if (path.at(tick) != nullptr || image(tick).empty()) continue;
      const bool is_extended = extend(path, tick, speed_px, odds);
      is_smooth &= is_extended || !is_alone_;
    }
    if (odds > best_odds_) best_ = path, best_odds_ = odds;
    return is_smooth && (is_alone_ || odds > convincing_odds);
  }

  // By the parabola through the three nearest dots of the path.
  bool extend(DotPath& path, int tick, double speed_px, double& odds) const {
    std::array<int, 3> known{};
    for (int apart = 1, count = 0; count < 3; ++apart) {
      for (const int other : {tick - apart, tick + apart}) {
        if (count < 3 && std::abs(other) <= path_reach && path.at(other)) known[count++] = other;
      }
    }
    Eigen::Vector2d expected = Eigen::Vector2d::Zero();
    double variance = variance_;
    for (int own = 0; own < 3; ++own) {
      const int one = known[(own + 1) % 3], other = known[(own + 2) % 3];
      const double weight =
          double((tick - one) * (tick - other)) / ((known[own] - one) * (known[own] - other));
      expected += weight * pixel_of(*path.at(known[own]));
      variance += weight * weight * variance_;
    }
    const Eigen::Vector2d near = pixel_of(*path.at(known[0])), far = pixel_of(*path.at(known[1]));
    const Eigen::Vector2d straight =
        near + (far - near) * (double(tick - known[0]) / (known[1] - known[0]));
    const double bend_px = (expected - straight).norm();
    const double gate_px = 5 * std::sqrt(variance) + bend_px + 0.3 * speed_px;
    const NearestDots<1> met(image(tick), expected);
    const double gain = odds_of(met.squared_px[0], variance,
                                0.09 * bend_px * bend_px + 0.0025 * speed_px * speed_px);
    if (met.squared_px[0] > gate_px * gate_px || gain < 1) return false;
    path.at(tick) = met.dots[0];
    odds *= gain;
    return true;
  }

  const MarkedDot& dot_;
  DotWindow images_;
  double variance_, squared_chance_px_;
  bool is_alone_ = true;
  DotPath best_;
  double best_odds_ = least_odds;  // Against dots that lie at random.
};

}  // namespace

bool precedes(const MarkedDot& one, const MarkedDot& other) {
  return std::tie(one.marker, one.x_px, one.y_px) < std::tie(other.marker, other.x_px, other.y_px);
}

DotPath follow_dot(const DotWindow& window, const MarkedDot& dot, double noise_px) {
  constexpr double least_noise_px = 0.15;
  return DotFollower(window, dot, std::max(noise_px, least_noise_px)).follow();
}

DotBetween dot_between(const DotPath& path, double part, double noise_px) {
  // What is missing, relative to the square of the last term, by the number of dots.
  constexpr double remainders[] = {0, 0, 0.02, 0.25, 1, 1, 2};
  constexpr double harmless_noise_gain = 1.1;
  const int side = part < 0 ? -1 : 1;
  const Eigen::Vector2d middle = pixel_of(*path.at(0));
  Eigen::Vector2d shift = Eigen::Vector2d::Zero();
  DotBetween between{.squared_error_px = HUGE_VAL};
  between.weights[path_reach] = 1;
  std::array<int, path_length> used{0};
  int count = 1;
  for (const int tick : {side, -side, 2 * side, -2 * side, 3 * side, -3 * side}) {
    if (path.at(tick) == nullptr || count == path_length - 1) continue;
    std::array<double, path_length> weights = between.weights;
    double& own = weights[path_reach + tick] = 1;
    for (const int other : std::span(used).first(count)) {
      weights[path_reach + other] *= (part - tick) / (other - tick);
      own *= (part - other) / (tick - other);
    }
    used[count] = tick;
    Eigen::Vector2d term = Eigen::Vector2d::Zero();
    double term_variance = 0, noise_gain = 0;
    for (const int other : std::span(used).first(count + 1)) {
      const double weight = weights[path_reach + other];
      const double change = weight - between.weights[path_reach + other];
      term += change * (pixel_of(*path.at(other)) - middle);
      term_variance += change * change * noise_px * noise_px, noise_gain += weight * weight;
    }
    const double squared_px = std::max(term.squaredNorm() / 2 - 2 * term_variance, 0.0);
    if (count == 1) between.speed_px = (pixel_of(*path.at(tick)) - middle).norm() / std::abs(tick);
    if (count > 1 && noise_gain > harmless_noise_gain && squared_px < 2 * term_variance) {
      between.squared_error_px = squared_px;
      break;
    }
    shift += term;
    between.weights = weights;
    between.squared_error_px = remainders[++count] * squared_px;
  }
  between.x_px = middle.x() + shift.x(), between.y_px = middle.y() + shift.y();
  return between;
}

}  // namespace recto
