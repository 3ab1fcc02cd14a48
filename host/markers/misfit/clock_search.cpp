#include "host/markers/misfit/clock_search.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "host/markers/misfit/cheapest_path.hpp"
#include "host/markers/pixel_noise.hpp"

namespace recto {
namespace {

constexpr int near_frames = 40;

// Costs are sums of log residuals over the anchors of the finding half.
class ClockSearch {
 public:
  ClockSearch(const ViewPair& pair, const LogResiduals& given)
      : pair_(pair), frames_(pair.footage().anchors), as_given_(std::log(typical_px(given))) {
    double seeds = 0, dots = 0;
    for (std::size_t anchor = 0; anchor < frames_.size(); ++anchor) {
      if (!is_in(Half::finding, anchor) || pair.first.at_anchor(anchor).empty()) continue;
      anchors_.push_back(anchor);
      seeds += double(pair.first.at_anchor(anchor).size());
      dots = std::max(dots, double(pair.second.at_anchor(anchor).size()));
    }
    // The median of fewer rays varies more, and so offers more false gains.
    step_cost_ = 1.5 + 4 / std::sqrt(seeds / double(anchors_.size()));
    comparisons_ = pair.footage().is_labelled ? 1 : std::max(dots / 16, 1.0);
  }

  bool has_anchors() const { return anchors_.size() >= 4; }

  // Whether a few lags show that any is worth looking for.
  bool is_promising() const {
    constexpr double handicap = 0.15;
    const std::vector<double> lags{0, -0.5, 0.5, -1, 1, -2, 2, -4, 4, -8, 8, -16, 16, -32, 32};
    return std::ranges::any_of(best_path(residuals_at(in_step(), lags), handicap), std::identity());
  }

  // The best of many lags and rates on a few anchors.
  PairClock far_start() const {
    constexpr std::size_t few = 10;
    const std::size_t stride = anchors_.size() / few + 1;
    PairClock best = in_step();
    double least = cost_of(best, stride);
    const auto try_lags = [&](double drift, double middle, std::int64_t reach) {
      for (std::int64_t by = -reach; by <= reach; ++by) {
        const PairClock clock{pair_.first.span().first, middle + double(by), drift};
        if (const double cost = cost_of(clock, stride); cost < least) least = cost, best = clock;
      }
    };
    const FrameSpan &one = pair_.first.span(), &other = pair_.second.span();
    const auto farthest = std::int64_t(600 / comparisons_);
    try_lags(0, 0, std::min(std::max(one.count(), other.count()) / 2, farthest));
    std::set<double> rates = usual_rates();
    rates.insert({1, double(other.count()) / double(one.count())});
    for (const double rate : rates) {
      const auto reach = std::int64_t(std::ceil(12 / comparisons_));
      // The cameras may have been started together, or stopped together.
      try_lags(rate - 1, double(other.first - one.first), reach);
      try_lags(rate - 1, double(other.last - one.first) - rate * double(one.count() - 1), reach);
    }
    return best;
  }

  // The simplest clock near `start` that fits as well as any.
  PairClock settle(const PairClock& start) {
    const int reach = int(std::min<double>(near_frames, double(pair_.first.span().count()) / 3));
    std::vector<double> lags{0};
    for (int lag = 1; lag <= reach; ++lag) lags.insert(lags.end(), {double(-lag), double(lag)});
    const std::vector<double> path = best_lags(start, lags);

    std::vector<double> reordered = path;
    const PairClock line = refined(line_through(start, path), true);
    const std::int64_t middle = frames_[anchors_[path.size() / 2]];
    const PairClock constant = std::min(
        PairClock{start.origin, std::round(start.lag_at(middle) + quantile_of(reordered, 0.5))},
        PairClock{start.origin, std::round(line.lag_at(middle))},
        [&](const PairClock& one, const PairClock& other) {
          return cost_of(one) < cost_of(other);
        });
    PairClock best = simpler_or_better(constant, refined(constant, false));
    const double slip = line.drift * double(frames_.back() - frames_.front());
    if (std::abs(slip) > 0.5 && line.drift > -0.8 && line.drift < 4) {
      const PairClock usual = refined(at_usual_rate(line), false);
      const bool is_usual = cost_of(usual) < cost_of(line) + 0.2 * double(anchors_.size());
      best = simpler_or_better(best, is_usual ? usual : line);
    }
    return std::abs(start.drift) < 0.1 ? simpler_or_better(best, with_steps(start, path)) : best;
  }

  double residual_at(std::size_t anchor, const PairClock& clock) const {
    return pair_.log_residual(pair_.first.at_anchor(anchor),
                              pair_.second.at(frames_[anchor], clock.lag_at(frames_[anchor])));
  }

  PairClock in_step() const { return {pair_.first.span().first}; }

 private:
  using ResidualTable = std::vector<LogResiduals>;  // By anchor, then by lag.

  // The nearest ratio of common rates, through the same middle.
  PairClock at_usual_rate(const PairClock& line) const {
    const double rate = std::ranges::min(
        usual_rates(), {}, [&](double usual) { return std::abs(usual - 1 - line.drift); });
    const std::int64_t middle = frames_[anchors_[anchors_.size() / 2]];
    return {line.origin, line.lag_at(middle) - (rate - 1) * double(middle - line.origin), rate - 1};
  }

  // A keypoint's bias lasts for many frames, so a freer clock always gains a little. It must gain
  // clearly where the two differ.
  PairClock simpler_or_better(const PairClock& simpler, const PairClock& freer) const {
    constexpr double least_gain = 1.5;
    const auto unknowns = [](const PairClock& clock) {
      return double(clock.steps.size()) + (clock.drift != 0);
    };
    double gain = 0, differing = 0;
    for (const std::size_t anchor : anchors_) {
      if (std::abs(simpler.lag_at(frames_[anchor]) - freer.lag_at(frames_[anchor])) < 0.1) continue;
      gain += or_unseen(residual_at(anchor, simpler)) - or_unseen(residual_at(anchor, freer));
      ++differing;
    }
    const double cost = step_cost_ * std::max(unknowns(freer) - unknowns(simpler), 0.0);
    return gain > std::max(cost, differing * std::log(least_gain)) ? freer : simpler;
  }

  double or_unseen(double residual) const { return std::isnan(residual) ? unseen_ : residual; }

  double cost_of(const PairClock& clock, std::size_t stride = 1) const {
    double cost = 0;
    for (std::size_t at = stride / 2; at < anchors_.size(); at += stride) {
      cost += or_unseen(residual_at(anchors_[at], clock));
    }
    return cost;
  }

  ResidualTable residuals_at(const PairClock& start, std::span<const double> lags) const {
    ResidualTable table;
    for (const std::size_t anchor : anchors_) {
      LogResiduals& row = table.emplace_back();
      for (const double lag : lags) {
        row.push_back(residual_at(anchor, {start.origin, start.lag + lag, start.drift}));
      }
    }
    return table;
  }

  // All columns but the first bear the handicap, and cost half a step to start in.
  std::vector<std::size_t> best_path(ResidualTable table, double handicap = 0) const {
    for (LogResiduals& row : table) {
      const double start = &row == table.data() ? step_cost_ / 2 : 0;
      for (std::size_t state = 0; state < row.size(); ++state) {
        row[state] = or_unseen(row[state]) + (state > 0 ? handicap + start : 0);
      }
    }
    return cheapest_path(table, step_cost_);
  }

  // One of `lags` for each anchor, on top of `start`. A true lag leaves one end of the take without
  // a partner, and that must cost no more than the rest does, or a false lag would be sought there.
  std::vector<double> best_lags(const PairClock& start, std::span<const double> lags) {
    const ResidualTable table = residuals_at(start, lags);
    unseen_ = as_given_;
    std::vector<double> met;
    for (std::size_t row = 0; const std::size_t column : best_path(table)) {
      if (const double residual = table[row++][column]; !std::isnan(residual))
        met.push_back(residual);
    }
    unseen_ = std::min(as_given_, quantile_of(met, 0.5) + 0.2);
    std::vector<double> path;
    for (const std::size_t column : best_path(table)) path.push_back(lags[column]);
    return path;
  }

  // By medians, since a path wanders where nothing moves.
  PairClock line_through(PairClock clock, std::span<const double> path) const {
    const auto time = [&](std::size_t at) { return double(frames_[anchors_[at]] - clock.origin); };
    std::vector<double> jacobian, lags;
    for (std::size_t at = 0, later = 2 * path.size() / 3; later < path.size(); ++at, ++later) {
      jacobian.push_back((path[later] - path[at]) / (time(later) - time(at)));
    }
    const double slope = quantile_of(jacobian, 0.5);
    for (std::size_t at = 0; at < path.size(); ++at) lags.push_back(path[at] - slope * time(at));
    clock.drift += slope;
    clock.lag += quantile_of(lags, 0.5);
    return clock;
  }

  // A pattern search on the lags at the two ends of the take.
  PairClock refined(PairClock best, bool may_drift) const {
    const auto first = double(frames_[anchors_.front()] - best.origin);
    const double length = double(frames_[anchors_.back()] - best.origin) - first;
    std::vector<std::pair<double, double>> moves{{1, 1}, {-1, -1}};
    if (may_drift) moves.insert(moves.end(), {{1, 0}, {-1, 0}, {0, 1}, {0, -1}});
    double least = cost_of(best), size = 1;
    for (int round = 0; round < 20 && size > 0.05; ++round) {
      const double before = least;
      for (const auto& [at_first, at_last] : moves) {
        const double slope = size * (at_last - at_first) / length;
        const PairClock clock{best.origin, best.lag + size * at_first - slope * first,
                              best.drift + slope};
        if (const double cost = cost_of(clock); cost < least) least = cost, best = clock;
      }
      if (least == before) size /= 2;
    }
    return best;
  }

  // The frame after `before` and up to `after` from which the later lag fits.
  std::int64_t place_step(std::int64_t before, std::int64_t after, double earlier_lag,
                          double later_lag) const {
    constexpr std::int64_t frames_at_once = 32;
    while (true) {
      const std::int64_t stride = (after - before) / frames_at_once + 1;
      std::int64_t best = before;
      double gain = 0, best_gain = 0;
      for (std::int64_t frame = before + stride; frame < after; frame += stride) {
        const RayView& view = pair_.first.at(frame);
        const double later = or_unseen(pair_.log_residual(view, pair_.second.at(frame, later_lag)));
        gain += later - or_unseen(pair_.log_residual(view, pair_.second.at(frame, earlier_lag)));
        if (gain > best_gain) best_gain = gain, best = frame;
      }
      if (stride == 1) return best + 1;
      before = best, after = std::min(after, best + stride);
    }
  }

  // Frames that the other camera lost fit no lag, so a path may stray there.
  void drop_brief_lags(std::vector<double>& path) const {
    for (std::size_t first = 0, past = 0; first < path.size(); first = past) {
      int met = 0;
      for (; past < path.size() && path[past] == path[first]; ++past) {
        met += !std::isnan(residual_at(anchors_[past], {.lag = path[first]}));
      }
      const double before = path[first > 0 ? first - 1 : std::min(past, path.size() - 1)];
      const double lost = past < path.size() ? before - path[past] : 0;
      const auto length = double(frames_[anchors_[past - 1]] - frames_[anchors_[first]]);
      if (met < 2 || length < lost) std::fill(&path[first], path.data() + past, before);
    }
  }

  // `start` may drift, as frames that are lost now and then do at first sight.
  PairClock with_steps(const PairClock& start, std::vector<double> path) {
    if (start.drift != 0) {
      for (std::size_t at = 0; at < path.size(); ++at) {
        path[at] = std::round(path[at] + start.lag_at(frames_[anchors_[at]]));
      }
      std::set<double> lags;
      for (const double lag : path) lags.insert({lag - 1, lag, lag + 1});
      path = best_lags(in_step(), std::vector(lags.begin(), lags.end()));
    } else {
      for (double& lag : path) lag = std::round(lag + start.lag);
    }
    drop_brief_lags(path);
    PairClock clock{start.origin, path[0]};
    for (std::size_t at = 1; at < path.size(); ++at) {
      if (path[at] == path[at - 1]) continue;
      // An anchor that fell into the lost frames fits neither lag, so the search starts one before.
      const bool may_go_back = at > 1 && path[at - 2] == path[at - 1];
      const std::int64_t before = frames_[anchors_[at - 1 - may_go_back]];
      clock.steps.push_back({place_step(before, frames_[anchors_[at]], path[at - 1], path[at]),
                             int(path[at] - path[at - 1])});
    }
    return clock;
  }

  const ViewPair& pair_;
  const std::vector<std::int64_t>& frames_;
  std::vector<std::size_t> anchors_;
  double as_given_;
  double unseen_ = as_given_;  // What an anchor costs in which the two share no marker.
  double step_cost_ = 0;
  double comparisons_ = 1;  // The work of one residual, relative to that of labelled views.
};

std::optional<ClockFit> confirm_clock(const ClockSearch& search, const PairClock& clock,
                                      const ViewPair& pair, const LogResiduals& given) {
  constexpr double least_gain = 1.6, least_standard_errors = 4;
  LogResiduals overall, rounded, before, after;
  double squares = 0;
  for (std::size_t anchor = 0; anchor < given.size(); ++anchor) {
    if (!is_in(Half::held_out, anchor)) continue;
    const double residual = overall.emplace_back(search.residual_at(anchor, clock));
    const double lag = clock.lag_at(pair.footage().anchors[anchor]);
    rounded.push_back(search.residual_at(anchor, {.lag = std::round(lag)}));
    if (std::abs(lag) < 0.1 || std::isnan(residual + given[anchor])) continue;
    before.push_back(given[anchor]), after.push_back(residual);
    squares += (given[anchor] - residual) * (given[anchor] - residual);
  }
  const ClockFit fit{clock, typical_px(before), typical_px(after), typical_px(overall),
                     typical_px(rounded)};
  const double count = double(before.size()), gain = std::log(fit.given_px / fit.mended_px);
  const double variance = (squares - count * gain * gain) / (count - 1);
  const bool holds = count >= 3 && gain > std::log(least_gain) &&
                     count * gain * gain > std::pow(least_standard_errors, 2) * variance &&
                     fit.mended_px < pair.plausible_px();
  return holds ? std::optional(fit) : std::nullopt;
}

}  // namespace

std::set<double> usual_rates() {
  std::set<double> rates;
  for (const double rate : {1.001, 25 / 24.0, 1.2, 1.25, 4 / 3.0, 1.5, 5 / 3.0, 2.0, 2.002,
                            2 / 1.001, 2.4, 2.5, 3.0, 10 / 3.0, 4.0}) {
    rates.insert({rate, 1 / rate});
  }
  return rates;
}

std::optional<ClockFit> find_clock(const ViewPair& pair, const LogResiduals& given,
                                   ClockReach reach) {
  if (pair.footage().spans.empty()) return std::nullopt;
  ClockSearch search(pair, given);
  if (!search.has_anchors()) return std::nullopt;
  if (reach == ClockReach::near && !search.is_promising()) return std::nullopt;
  const PairClock start = reach == ClockReach::far ? search.far_start() : search.in_step();
  std::optional<ClockFit> fit = confirm_clock(search, search.settle(start), pair, given);
  if (start.lag == 0 && start.drift == 0) return fit;
  // A far start may suit only a part of the take.
  const auto near = confirm_clock(search, search.settle(search.in_step()), pair, given);
  if (!near || !fit) return near ? near : fit;
  const bool is_simpler = near->clock.steps.size() < fit->clock.steps.size() + 3;
  return near->overall_px < (is_simpler ? 1.2 : 0.6) * fit->overall_px ? near : fit;
}

}  // namespace recto
