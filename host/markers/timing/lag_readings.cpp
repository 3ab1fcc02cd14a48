#include "host/markers/timing/lag_readings.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "host/geometry/statistics.hpp"

namespace recto {
namespace {

constexpr int geometry_terms = 8;
// Its miss, its slope by time from either camera, and the terms of another fundamental matrix.
using MatchColumns = Eigen::Vector<double, 3 + geometry_terms>;
constexpr int miss = 0, slope = 1, instrument = 2;

// Of the instrument with the slope: two cameras must see one motion, and not each its own noise.
constexpr double least_agreement = 0.15;

struct TimedMatch {
  double time;
  std::uint32_t marker;
  MatchColumns given, left;  // Before and after bias and geometry are taken out.
  double weight = 1;
};

class MatchGatherer {
 public:
  MatchGatherer(CameraFilm& first, CameraFilm& second)
      : first_(first),
        second_(second),
        fundamental_(first.fundamental_to(second)),
        noise_px_(std::max(first.noise_px(), second.noise_px())) {}

  double tried() const { return tried_; }

  void add(std::int64_t frame, std::vector<TimedMatch>& matches) {
    const std::int64_t tick = first_.clock().tick_of(frame);
    const double time = first_.clock().time_of(double(tick));
    const double place = second_.clock().tick_at(time), part = place - std::round(place);
    const std::vector<MovingRay>& rays = second_.rays_at(std::llround(place));
    for (const MovingRay& seed : fastest_of(first_.rays_at(tick))) {
      if (seed.squared_speed_px() == 0 || rays.empty()) continue;
      ++tried_;
      const MovingRay* partner = partner_of(seed, namesakes_of(seed, rays), float(part));
      if (partner == nullptr) continue;
      const MatchColumns columns = columns_of(seed, *partner, part);
      if (columns.allFinite()) matches.push_back({time, seed.marker, columns, columns});
    }
  }

 private:
  // An unlabelled dot must also cross the line as fast as the line moves.
  const MovingRay* partner_of(const MovingRay& seed, std::span<const MovingRay> namesakes,
                              float part) const {
    if (namesakes.empty()) return nullptr;
    if (first_.footage().is_labelled && namesakes.size() == 1) {
      return namesakes[0].is_followed ? namesakes.data() : nullptr;
    }
    const LineOfRay line(fundamental_, seed, namesakes[0].pixel_area);
    const MovingRay* nearest = nullptr;
    double least_px = HUGE_VAL;
    for (const MovingRay& ray : namesakes) {
      const double slope_px = line.normal.dot(ray.velocity);
      const double miss_px = std::abs(line.miss_px(ray) + part * slope_px);
      const double gate_px = std::max(8 * noise_px_, 3.0) + 0.15 * std::abs(slope_px);
      if (!ray.is_followed || miss_px > std::min(least_px, gate_px)) continue;
      const MatchColumns columns = columns_of(seed, ray, part);
      const double mismatch_px = std::abs(columns[slope] - columns[instrument]);
      if (mismatch_px < 3 * noise_px_ + 0.3 * std::abs(slope_px))
        least_px = miss_px, nearest = &ray;
    }
    return nearest;
  }

  MatchColumns columns_of(const MovingRay& seed, const MovingRay& ray, double part) const {
    const Eigen::Vector2d velocity = ray.velocity.cast<double>();
    const Eigen::Vector2d turn = part * ray.acceleration.cast<double>();
    Eigen::Vector3d direction = ray.direction();
    direction.head<2>() += part * (velocity + turn / 2);
    const Eigen::Vector3d line = fundamental_ * seed.direction();
    const Eigen::Vector2d back = fundamental_.leftCols<2>().transpose() * direction;
    const double per_px = std::sqrt(line.head<2>().squaredNorm() * ray.pixel_area +
                                    back.squaredNorm() * seed.pixel_area);
    const double miss_px = line.dot(direction) / per_px;
    // Where the rays would meet, or the terms could spell out the miss itself.
    const auto met = [&](const MovingRay& own, const Eigen::Vector2d& moved,
                         const Eigen::Vector2d& gradient) {
      const Eigen::Vector2d step = moved - miss_px / per_px * own.pixel_area * gradient;
      return std::pair((own.x_px + step.x() / std::sqrt(own.pixel_area)) / 1000,
                       (own.y_px + step.y() / std::sqrt(own.pixel_area)) / 1000);
    };
    const auto [x, y] = met(seed, {0, 0}, back);
    const auto [other_x, other_y] = met(ray, part * (velocity + turn / 2), line.head<2>());
    MatchColumns columns;
    columns << miss_px, line.head<2>().dot(velocity + turn) / per_px / second_.clock().period(),
        -back.dot(seed.mean_velocity.cast<double>()) / per_px / first_.clock().period(), x, y,
        other_x, other_y, x * other_x, x * other_y, y * other_x, y * other_y;
    return columns;
  }

  CameraFilm &first_, &second_;
  Eigen::Matrix3d fundamental_;
  double noise_px_, tried_ = 0;
};

// `matches` are in the order of their markers.
void remove_bias_and_geometry(std::span<TimedMatch> matches, double noise_per_error) {
  Eigen::Matrix<double, geometry_terms, 3 + geometry_terms> normal;
  normal.setZero();
  for (auto first = matches.begin(); first != matches.end();) {
    const auto past =
        std::ranges::upper_bound(first, matches.end(), first->marker, {}, &TimedMatch::marker);
    MatchColumns sum = MatchColumns::Zero();
    double weights = 0;
    for (auto match = first; match != past; ++match) {
      sum += match->weight * match->given, weights += match->weight;
    }
    for (; first != past; ++first) {
      first->left = first->given - sum / weights;
      normal +=
          (first->weight * first->left.tail<geometry_terms>()).lazyProduct(first->left.transpose());
    }
  }
  Eigen::Matrix<double, geometry_terms, geometry_terms> ridged = normal.rightCols<geometry_terms>();
  ridged.diagonal().array() += noise_per_error * noise_per_error;
  const Eigen::Matrix<double, geometry_terms, 3> effects =
      ridged.ldlt().solve(normal.leftCols<3>());
  for (TimedMatch& match : matches) {
    match.left.head<3>() -= effects.transpose() * match.left.tail<geometry_terms>();
  }
}

// As a standard deviation. Many unlabelled dots have a wrong partner.
double typical_miss_px(std::span<const TimedMatch> matches, double lag, bool is_labelled) {
  std::vector<double> misses_px;
  for (const TimedMatch& match : matches) {
    misses_px.push_back(std::abs(match.left[miss] - lag * match.left[slope]));
  }
  const double least_px = 0.01;
  return least_px + (is_labelled ? quantile_of(misses_px, 0.5) / 0.6745
                                 : quantile_of(misses_px, 0.3) / 0.3853);
}

struct LagFit {
  double lag = 0, scale_px = 0;
  // Weighted sums: of the instrument times the slope, of its square, and of 1.
  double agreeing = 0, squares = 0, weights = 0;
};

LagFit fit_lag(std::span<TimedMatch> matches, bool is_labelled, double error_px) {
  constexpr double cauchy_width = 2.4;
  std::vector<double> misses_px;
  for (const TimedMatch& match : matches) misses_px.push_back(match.given[miss]);
  const double usual_px = quantile_of(misses_px, 0.5);
  for (TimedMatch& match : matches) match.left = match.given, match.left[miss] -= usual_px;
  LagFit fit{.scale_px = typical_miss_px(matches, 0, is_labelled)};
  for (int round = 0; round < 3; ++round) {
    for (TimedMatch& match : matches) {
      const double relative =
          (match.left[miss] - fit.lag * match.left[slope]) / (cauchy_width * fit.scale_px);
      match.weight = 1 / (1 + relative * relative);
    }
    remove_bias_and_geometry(matches, fit.scale_px / error_px);
    fit = {};
    double score = 0;
    for (const TimedMatch& match : matches) {
      const double weighted = match.weight * match.left[instrument];
      score += weighted * match.left[miss], fit.agreeing += weighted * match.left[slope];
      fit.squares += weighted * match.left[instrument], fit.weights += match.weight;
    }
    if (fit.agreeing > least_agreement * fit.squares) fit.lag = score / fit.agreeing;
    fit.scale_px = typical_miss_px(matches, fit.lag, is_labelled);
  }
  return fit;
}

// With a lag for each stretch of the take, since a drift that is yet to be found is no bias.
double miss_under_any_clock_px(std::vector<TimedMatch> matches, double lag, bool is_labelled) {
  const std::size_t stretches = std::min<std::size_t>(matches.size() / 60 + 1, 8);
  std::ranges::stable_sort(matches, {}, &TimedMatch::time);
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    const std::span<TimedMatch> own(matches.data() + stretch * matches.size() / stretches,
                                    matches.data() + (stretch + 1) * matches.size() / stretches);
    double score = 0, agreeing = 0, squares = 0;
    for (const TimedMatch& match : own) {
      const double weighted = match.weight * match.left[instrument];
      score += weighted * match.left[miss], agreeing += weighted * match.left[slope];
      squares += weighted * match.left[instrument];
    }
    const double own_lag = agreeing > least_agreement * squares ? score / agreeing : lag;
    for (TimedMatch& match : own) match.left[miss] -= own_lag * match.left[slope];
  }
  return typical_miss_px(matches, 0, is_labelled);
}

// Some calibration explains the lag of a thrown ball, whose speed follows from its place. But it is
// beyond chance that a large and changing miss should fall to mere noise by a lag alone.
bool lag_explains_all(std::span<const TimedMatch> matches, double present_lag, double noise_px,
                      bool is_labelled) {
  double score = 0, agreeing = 0, sum = 0, squares = 0, left_squares = 0, weights = 0;
  for (const TimedMatch& match : matches) {
    const double weighted = match.weight * match.given[instrument];
    score += weighted * match.given[miss], agreeing += weighted * match.given[slope];
    sum += weighted, squares += weighted * match.given[instrument], weights += match.weight;
    left_squares += match.weight * match.left[instrument] * match.left[instrument];
  }
  const double lag = score / agreeing, varying_squares = squares - sum * sum / weights;
  const double changing_px = std::abs(present_lag + lag) * std::sqrt(varying_squares / weights);
  if (left_squares > 0.1 * varying_squares || !(changing_px > 2.5 * noise_px)) return false;
  std::vector<TimedMatch> bare(matches.begin(), matches.end());
  for (TimedMatch& match : bare) match.left = match.given;
  return typical_miss_px(bare, lag, is_labelled) < 1.4 * noise_px;
}

}  // namespace

PairReadings read_lags(CameraFilm& first, CameraFilm& second,
                       std::span<const std::int64_t> frames) {
  constexpr std::size_t fewest_matches = 24;
  // In 1,000 pixels, which a camera makes that is turned by 0.6 degrees.
  constexpr double usual_error_px = 10;
  const bool is_labelled = first.footage().is_labelled;
  std::vector<TimedMatch> matches;
  MatchGatherer gatherer(first, second);
  for (const std::int64_t frame : frames) gatherer.add(frame, matches);
  PairReadings pair;
  if (matches.size() < fewest_matches) return pair;

  std::ranges::stable_sort(matches, {}, &TimedMatch::marker);

  LagFit fit = fit_lag(matches, is_labelled, usual_error_px);
  const double jitter_px = std::max(first.noise_px(), second.noise_px());
  const CameraClock& own = first.clock();
  const double present_lag = own.middle() - second.clock().tick_at(own.time_of(own.middle()));
  if (lag_explains_all(matches, present_lag, jitter_px, is_labelled))
    fit = fit_lag(matches, is_labelled, 0.001);
  const auto [lag, scale_px, agreeing, squares, weights] = fit;
  pair.present_px = typical_miss_px(matches, 0, is_labelled), pair.best_px = scale_px;

  pair.has_true_partners = double(matches.size()) > 0.2 * gatherer.tried() &&
                           scale_px < std::max(2 * jitter_px, harmless_residual_px);

  if (!(agreeing > least_agreement * squares) || scale_px > first.plausible_px()) return pair;
  if (!is_labelled && scale_px > std::max(3 * jitter_px, 1.2)) return pair;

  // Those terms are only nearly what a bias does, so they must leave more than their own error.
  constexpr double least_share_left = 0.05;
  double given_squares = 0;
  for (const TimedMatch& match : matches) {
    given_squares += match.weight * match.given[instrument] * match.given[instrument];
  }
  if (squares < least_share_left * least_share_left * given_squares) return pair;

  constexpr double feigning_share = 0.25;
  const double noise_px = (is_labelled ? 1.25 : 2) * jitter_px;
  const double leftover_px = std::sqrt(std::max(
      std::pow(miss_under_any_clock_px(matches, lag, is_labelled), 2) - noise_px * noise_px, 0.0));
  pair.doubt_frames = feigning_share * leftover_px * std::sqrt(squares * weights) / agreeing;
  std::map<double, LagReading> by_time;
  for (const TimedMatch& match : matches) {
    LagReading& reading = by_time.try_emplace(match.time, LagReading{match.time}).first->second;
    const double weighted = match.weight * match.left[instrument] / (scale_px * scale_px);
    reading.score += weighted * match.left[miss];
    reading.weight += weighted * match.left[instrument] * agreeing / squares;
    reading.variance += std::pow(weighted * (match.left[miss] - lag * match.left[slope]), 2);
  }
  for (const auto& [time, reading] : by_time) pair.readings.push_back(reading);
  return pair;
}

}  // namespace recto
