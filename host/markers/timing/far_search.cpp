#include "host/markers/timing/far_search.hpp"

#include <algorithm>
#include <ranges>

#include "host/geometry/statistics.hpp"
#include "host/markers/misfit/clock_search.hpp"

namespace recto {
namespace {

constexpr double farthest_lag = 1000;

using Burst = std::vector<MomentCosts::Probe>;

// In each part of the take, a few frames in which it moves briskly.
std::vector<Burst> choose_bursts(const MomentCosts& costs) {
  constexpr std::size_t parts = 5, tried = 6;
  constexpr int spacing = 4;
  const std::vector<std::int64_t> frames = costs.film().spread_frames(parts * tried);
  std::vector<Burst> bursts;
  for (std::size_t part = 0; part < parts; ++part) {
    Burst probes;
    for (auto at = part * frames.size() / parts; at < (part + 1) * frames.size() / parts; ++at) {
      probes.push_back(costs.probe(frames[at]));
      if (probes.back().seeds.empty()) probes.pop_back();
    }
    if (probes.empty()) continue;
    std::ranges::stable_sort(probes, {}, [](const MomentCosts::Probe& probe) {
      return probe.seeds[probe.seeds.size() / 2].squared_speed_px();
    });
    const MomentCosts::Probe& middle = probes[3 * probes.size() / 4];
    const int count = std::clamp(32 / int(middle.seeds.size()), 4, 12);
    Burst& burst = bursts.emplace_back();
    for (int at = 0; at < count; ++at) {
      burst.push_back(costs.probe(middle.frame + spacing * (at - count / 2)));
    }
  }
  return bursts;
}

// Cameras may have been started together, or number their frames alike.
std::vector<CameraClock> straight_clocks(const MomentCosts& costs, RateChoice rates) {
  const CameraClock& other = costs.witnesses()[0]->clock();
  const double start = other.time_of_frame(other.frames.first);
  const double length = other.time_of_frame(other.frames.last) - start + 1;
  const CameraClock given{costs.film().clock().frames};
  const auto first = double(given.frames.first);
  std::vector<CameraClock> clocks;
  if (rates == RateChoice::same) {
    clocks.push_back(given);
    if (std::abs(start - first) > farthest_lag / 2)
      clocks.emplace_back(given).set_line(first, start, 1);
    return clocks;
  }
  const double by_length = length / double(given.frames.count());
  std::set<double> periods = usual_rates();
  if (by_length > 0.1 && by_length < 10) periods.insert(by_length);
  for (const double period : periods) {
    const double unmatched = std::abs(period * double(given.frames.count()) - length);
    const bool is_new =
        std::abs(period - 1) > 0.02 && (clocks.empty() || period > 1.01 * clocks.back().period());
    if (!is_new || unmatched > std::min(length, farthest_lag) + 0.1 * length) continue;
    clocks.emplace_back(given).set_line(first, start, period);
  }
  return clocks;
}

struct FarClock {
  CameraClock clock;
  double cost;
};

// The cost of each lag on top of one straight clock.
class LagScan {
 public:
  LagScan(const MomentCosts& costs, CameraClock clock, double reach, double step)
      : costs_(&costs),
        clock_(std::move(clock)),
        step_(step),
        middle_(int(reach / step)),
        sums_(2 * middle_ + 1) {}

  void add(Burst& burst) {
    std::vector<double> own(sums_.size(), NAN), seen;
    for (int at = 0; at < std::ssize(own); ++at) {
      double sum = 0, count = 0;
      for (MomentCosts::Probe& probe : burst) {
        const double cost = costs_->cost(probe, clock_.time_of(double(probe.frame)) + lag_at(at));
        if (!std::isnan(cost)) sum += cost, ++count;
      }
      if (3 * count >= 2 * double(burst.size())) seen.push_back(own[at] = sum / count);
    }
    if (seen.empty()) return;
    const double usual = quantile_of(seen, 0.5);
    for (int at = 0; at < std::ssize(own); ++at) {
      if (std::isnan(own[at])) own[at] = usual;
      sums_[at] += own[at] - usual;
    }
    const int best = cheapest(own);
    if (costs_->is_labelled() ? own[best] < std::log(costs_->film().plausible_px())
                              : own[best] < usual - 0.3) {
      bursts_.push_back({shifted(best), own[best]});
    }
  }

  // First the lag that suits all bursts best.
  std::vector<FarClock> clocks() const {
    std::vector<FarClock> found = bursts_;
    if (found.empty()) return found;
    std::ranges::stable_sort(found, {}, &FarClock::cost);
    // A burst may have no counterpart, so a rate is judged by its better ones.
    const double cost =
        (found[0].cost + found[std::min<std::size_t>(2, found.size() - 1)].cost) / 2;
    found.insert(found.begin(), {shifted(cheapest(sums_)), cost});
    return found;
  }

 private:
  double lag_at(int at) const { return (at - middle_) * step_; }

  // Of the lags that a repeated motion suits alike, the shortest.
  int cheapest(std::span<const double> costs) const {
    const auto handicapped = [&](int at) {
      return costs[at] + 0.05 * std::log1p(std::abs(lag_at(at)));
    };
    return std::ranges::min(std::views::iota(0, int(costs.size())), {}, handicapped);
  }

  CameraClock shifted(int at) const {
    CameraClock clock = clock_;
    clock.terms[0] += lag_at(at);
    return clock;
  }

  const MomentCosts* costs_;
  CameraClock clock_;
  double step_;
  int middle_;
  std::vector<double> sums_;
  std::vector<FarClock> bursts_;
};

}  // namespace

std::vector<CameraClock> find_far_clocks(const MomentCosts& costs, RateChoice rates) {
  constexpr std::size_t most_rates = 2, most_lags = 3;
  constexpr double usual_dots = 80;
  std::vector<Burst> bursts = choose_bursts(costs);
  if (bursts.empty()) return {};
  const auto dots =
      double(costs.film().still_rays_at(bursts[0][bursts[0].size() / 2].frame).size());
  const double longest = double(
      std::max(costs.film().clock().frames.count(), costs.witnesses()[0]->clock().frames.count()));
  // Cameras of different rates are seldom also far out of step.
  const double farthest = rates == RateChoice::same ? farthest_lag : farthest_lag / 3;
  const double reach = std::min(farthest / std::max(dots / usual_dots, 1.0), longest);
  const double step = costs.is_labelled() && dots >= 4 ? 0.5 : 1.0 / cells_per_tick;
  std::vector<LagScan> scans;
  for (const CameraClock& clock : straight_clocks(costs, rates)) {
    scans.emplace_back(costs, clock, reach, step);
  }
  for (Burst& burst : bursts) {
    for (LagScan& scan : scans) scan.add(burst);
    burst.clear();
  }
  std::vector<std::vector<FarClock>> by_rate;
  for (const LagScan& scan : scans) {
    if (auto found = scan.clocks(); !found.empty()) by_rate.push_back(std::move(found));
  }
  std::ranges::stable_sort(by_rate, {}, [](const auto& found) { return found[0].cost; });
  by_rate.resize(std::min(by_rate.size(), most_rates));
  std::vector<CameraClock> clocks;
  for (const std::vector<FarClock>& found : by_rate) {
    const std::size_t first = clocks.size();
    for (const FarClock& far : found) {
      const auto is_near = [&](const CameraClock& other) {
        return std::abs(other.terms[0] - far.clock.terms[0]) < 2;
      };
      if (clocks.size() == first + most_lags) break;
      if (std::ranges::none_of(std::span(clocks).subspan(first), is_near))
        clocks.push_back(far.clock);
    }
  }
  return clocks;
}

}  // namespace recto
