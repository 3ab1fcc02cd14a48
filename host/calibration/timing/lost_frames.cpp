#include "host/calibration/timing/lost_frames.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/stop.hpp"
#include "host/geometry/statistics.hpp"

namespace recto::calibration {
namespace {

constexpr std::size_t frames_in_stretch = 10;
constexpr int longest_loss = 20, most_lags_followed = 200;
// A step must mend several frames that would otherwise not fit at all.
constexpr double misfit_cost = 3.3, step_cost = 15;

struct LagPath {
  CameraClock clock;
  double cost = INFINITY;
};

LagPath cheapest_path(const TrailPair& pair, const ClockTrial& guide, const CameraClock& lowest,
                      int lags) {
  const std::vector<TrailPair::Moment>& moments = pair.moments();
  const double noise2 = std::pow(1.5 * guide.residual, 2);
  std::vector<double> costs(lags);
  std::vector<int> cheapest(moments.size());          // Before each moment.
  std::vector<bool> steps_in(moments.size() * lags);  // From that lag to this one.
  for (std::size_t index = 0; index < moments.size(); ++index) {
    throw_if_stopped();
    cheapest[index] = int(std::ranges::min_element(costs) - costs.begin());
    const double by_step = costs[cheapest[index]] + step_cost;
    const double least_lag = lowest.lag_at(moments[index].frame);
    for (int lag = 0; lag < lags; ++lag) {
      const double square =
          pair.squared_residual(guide.fundamental, moments[index], least_lag + lag);
      steps_in[index * lags + lag] = by_step < costs[lag];
      costs[lag] =
          std::min(costs[lag], by_step) + std::min(misfit_cost, std::log1p(square / noise2));
    }
  }
  int lag = int(std::ranges::min_element(costs) - costs.begin());
  LagPath path{lowest, costs[lag]};
  for (std::size_t index = moments.size(); index-- > 0;) {
    if (!steps_in[index * lags + lag]) continue;
    path.clock.steps.push_back({moments[index].frame, lag - cheapest[index]});
    lag = cheapest[index];
  }
  std::ranges::reverse(path.clock.steps);
  path.clock.offset += lag;
  return path;
}

}  // namespace

double misfit_share(const TrailPair& pair, const ClockTrial& trial) {
  std::vector<double> stretches, squares;
  for (const TrailPair::Moment& moment : pair.moments()) {
    const double square =
        pair.squared_residual(trial.fundamental, moment, trial.clock.lag_at(moment.frame));
    if (std::isfinite(square)) squares.push_back(square);
    if (squares.size() < frames_in_stretch) continue;
    stretches.push_back(std::sqrt(lower_median(squares)));
    squares.clear();
  }
  if (stretches.empty()) return 0;
  const double most = 4 * std::max(quantile_of(stretches, 0.3), least_trail_residual);
  return double(std::ranges::count_if(stretches, [&](double one) { return one > most; })) /
         double(stretches.size());
}

CameraClock with_lost_frames(const TrailPair& pair, const ClockTrial& guide, double drift) {
  CameraClock lowest{guide.clock.offset, drift, guide.clock.origin};
  double low = INFINITY, high = -INFINITY;
  for (const TrailPair::Moment& moment : pair.moments()) {
    const double more = guide.clock.lag_at(moment.frame) - lowest.lag_at(moment.frame);
    low = std::min(low, more), high = std::max(high, more);
  }
  lowest.offset += std::round(low) - longest_loss;
  const int lags = int(std::min<double>(most_lags_followed, high - low + 2 * longest_loss + 1));
  // A line through a staircase says little of the lag's fraction.
  const int fractions = drift == guide.clock.drift ? 1 : 3;
  LagPath best;
  for (int tried = 0; tried < fractions; ++tried, lowest.offset += 1.0 / fractions) {
    LagPath path = cheapest_path(pair, guide, lowest, lags);
    if (path.cost < best.cost) best = std::move(path);
  }
  return best.clock;
}

}  // namespace recto::calibration
