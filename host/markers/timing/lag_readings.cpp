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

  void add(std::int64_t frame, std::vector<TimedMatch>& matches) const {
    const std::int64_t tick = first_.clock().tick_of(frame);
    const double time = first_.clock().time_of(double(tick));
    const double place = second_.clock().tick_at(time), part = place - std::round(place);
    const std::vector<MovingRay>& rays = second_.rays_at(std::llround(place));
    for (const MovingRay& seed : fastest_of(first_.rays_at(tick))) {
      if (seed.squared_speed_px() == 0) continue;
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
  double noise_px_;
};

// `matches` are in the order of their markers.
void remove_bias_and_geometry(std::span<TimedMatch> matches, double scale_px) {
  // In 1,000 pixels, which a camera makes that is turned by 0.6 degrees.
  constexpr double usual_error_px = 10;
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
  ridged.diagonal().array() += std::pow(scale_px / usual_error_px, 2);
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

}  // namespace

PairReadings read_lags(CameraFilm& first, CameraFilm& second,
                       std::span<const std::int64_t> frames) {
  constexpr std::size_t fewest_matches = 24;
  constexpr double cauchy_width = 2.4, least_agreement = 0.15;
  const bool is_labelled = first.footage().is_labelled;
  std::vector<TimedMatch> matches;
  const MatchGatherer gatherer(first, second);
  for (const std::int64_t frame : frames) gatherer.add(frame, matches);
  PairReadings pair;
  if (matches.size() < fewest_matches) return pair;
  std::ranges::stable_sort(matches, {}, &TimedMatch::marker);

  std::vector<double> misses_px;
  for (const TimedMatch& match : matches) misses_px.push_back(match.given[miss]);
  const double usual_px = quantile_of(misses_px, 0.5);
  
  for (TimedMatch& match : matches) match.left[miss] -= usual_px;
  double lag = 0, scale_px = typical_miss_px(matches, 0, is_labelled);
  double agreeing = 0, squares = 0, weights = 0;
  for (int round = 0; round < 3; ++round) {
    for (TimedMatch& match : matches) {
      const double relative =
          (match.left[miss] - lag * match.left[slope]) / (cauchy_width * scale_px);
      match.weight = 1 / (1 + relative * relative);
    }
    remove_bias_and_geometry(matches, scale_px);
    double score = agreeing = squares = weights = 0;
    for (const TimedMatch& match : matches) {
      const double weighted = match.weight * match.left[instrument];
      score += weighted * match.left[miss], agreeing += weighted * match.left[slope];
      squares += weighted * match.left[instrument], weights += match.weight;
    }
    lag = agreeing > least_agreement * squares ? score / agreeing : 0;
    scale_px = typical_miss_px(matches, lag, is_labelled);
  }
  pair.present_px = typical_miss_px(matches, 0, is_labelled), pair.best_px = scale_px;
  // The two cameras must see one motion, and not each its own noise.
  if (!(agreeing > least_agreement * squares) || scale_px > first.plausible_px()) return pair;

  constexpr double feigning_share = 0.25;
  const double noise_px = (is_labelled ? 1.25 : 2) * std::max(first.noise_px(), second.noise_px());
  const double leftover_px = std::sqrt(std::max(scale_px * scale_px - noise_px * noise_px, 0.0));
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
