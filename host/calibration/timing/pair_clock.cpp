#include "host/calibration/timing/pair_clock.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/parallel.hpp"
#include "host/calibration/timing/lost_frames.hpp"

namespace recto::calibration {
namespace {

// Of cameras that need no wider search, in the trails' spread or in pixels.
constexpr double good_residual = 0.005, good_residual_px = 0.7;
// The shares of the residual that a change of lag, a drift and a distant lag may leave.
constexpr double gain_of_lag = 0.6, gain_of_drift = 0.75, gain_of_far_lag = 0.4;
constexpr double least_far_evidence = 120;
constexpr int most_far_lags = 1500, lags_at_other_rate = 40;
constexpr std::size_t most_lost_stretches = 100;

// Against the residual of unrelated trails. A long match counts for more than a close one.
double evidence_of(const ClockTrial& trial) {
  constexpr double unrelated_residual = 0.08;
  return std::isfinite(trial.residual)
             ? trial.frames * std::log(unrelated_residual / trial.residual)
             : 0;
}

class PairSearch {
 public:
  PairSearch(const Trail& first, const CameraClock& first_clock, const Trail& second)
      : pair_(first, first_clock, second),
        stride_(std::clamp(std::floor(0.12 / (second.usual_step + 1e-9)), 1.0, 30.0)),
        good_(std::max(good_residual, good_residual_px * second.pixel)) {}

  ClockTrial best_from(const CameraClock& start, Reach reach) const {
    ClockTrial given = pair_.trial(start);
    if (pair_.moments().size() < least_timed_frames) return given;
    ClockTrial best = mended(given);
    if (reach == Reach::near) return best;
    const bool is_near_sharp = is_sharp(best);
    if (is_near_sharp && best.residual < good_) return best;
    const ClockTrial near = best;
    for (const bool at_other_rates : {false, true}) {
      for (const ClockTrial& far : best_far_lags(start, at_other_rates)) {
        const ClockTrial found = mended(far);
        const bool beats_near = is_near_sharp
                                    ? beats(found, near, gain_of_far_lag)
                                    : evidence_of(found) > evidence_of(near) &&
                                          found.residual < std::max(good_, 2 * near.residual);
        if (found.residual < matching_residual && found.frames >= least_far_frames(found.clock) &&
            evidence_of(found) > least_far_evidence &&
            (best.clock == near.clock || evidence_of(found) > 1.1 * evidence_of(best)) &&
            beats_near && is_sharp(found)) {
          best = found;
        }
      }
      if (best.residual < matching_residual && best.frames > 2 * least_far_frames(best.clock) &&
          is_sharp(best)) {
        break;
      }
    }
    return best;
  }

 private:
  // A smooth stretch fits some geometry at every lag, and only a true match fits at just one.
  bool is_sharp(const ClockTrial& trial) const {
    return std::ranges::all_of(std::array{-3, 3}, [&](int strides) {
      CameraClock beside = trial.clock;
      beside.offset += strides * stride_;
      return pair_.trial(beside).residual > 2 * trial.residual;
    });
  }

  // A short stretch fits better than a long one, so both are judged in the same frames as well.
  bool beats(const ClockTrial& one, const ClockTrial& other, double gain) const {
    if (!(one.residual < gain * other.residual)) return false;
    const double others = pair_.trial(other.clock, &one.clock).residual;
    return !std::isfinite(others) || pair_.trial(one.clock, &other.clock).residual < gain * others;
  }

  // A compass search over the lag in the middle and, if it may drift, that at the ends.
  ClockTrial descended(ClockTrial best, bool may_drift) const {
    const std::int64_t first = pair_.moments().front().frame, last = pair_.moments().back().frame;
    const double half_span = double(last - first) / 2;
    const int least_frames = best.frames / 2;
    int moves = 0;
    for (double step = 2 * stride_; step > 0.1 && moves < 60 && std::isfinite(best.residual);) {
      const double before = best.residual;
      for (int way = 0; way < (may_drift ? 4 : 2) && best.residual == before; ++way) {
        CameraClock clock = best.clock;
        const double change = way % 2 == 0 ? step : -step;
        clock.offset += way < 2 ? change : change * (double(clock.origin - first) / half_span - 1);
        if (way >= 2) clock.drift += change / half_span;
        if (clock.drift > 0.9) continue;
        ClockTrial tried = pair_.trial(clock);
        if (tried.residual < 0.995 * before && tried.frames >= least_frames)
          best = std::move(tried);
      }
      if (best.residual < before) {
        ++moves;
      } else {
        step /= 2;
      }
    }
    return best;
  }

  ClockTrial stepped(ClockTrial trial, double drift) const {
    for (int round = 0; round < 3 && std::isfinite(trial.residual); ++round) {
      const CameraClock clock =
          with_lost_frames(pair_, trial, round == 0 ? drift : trial.clock.drift);
      if (clock.steps.size() > most_lost_stretches) return {};
      if (clock.steps.empty()) return descended(pair_.trial(clock), false);
      trial = descended(pair_.trial(clock), round > 0);
    }
    return trial;
  }

  // With the plainest clock near it that the motion calls for.
  ClockTrial mended(const ClockTrial& start) const {
    if (!std::isfinite(start.residual)) return start;
    const ClockTrial shifted = descended(start, false), drifting = descended(shifted, true);
    ClockTrial best = beats(shifted, start, gain_of_lag) ? shifted : start;
    if (beats(drifting, shifted, gain_of_drift) && beats(drifting, start, gain_of_lag))
      best = drifting;

    // Steps that made up for an unknown distortion go once that is known.
    if (!start.clock.steps.empty()) {
      const ClockTrial fresh = stepped(best, best.clock.drift);
      if (fresh.clock.steps.size() < start.clock.steps.size() && fresh.residual < best.residual)
        return fresh;
    }
    const double nominal = nominal_drift(best.clock.drift), misfit = misfit_share(pair_, best);
    if (misfit == 0 && best.clock.drift == nominal && best.residual < good_) return best;
    const ClockTrial plain = best;
    for (const ClockTrial& found :
         {stepped(shifted, shifted.clock.drift), stepped(drifting, nominal),
          stepped(drifting, drifting.clock.drift)}) {
      if (found.clock.steps.empty() || found.residual > matching_residual ||
          10 * found.frames < 8 * plain.frames)
        continue;
      const double left = misfit_share(pair_, found);
      const bool mends = (found.residual < gain_of_lag * plain.residual && left < 0.1) ||
                         (found.residual < 1.05 * plain.residual && left < misfit / 4);
      if (mends && (best.clock == plain.clock || found.residual < 0.9 * best.residual))
        best = found;
    }
    return best;
  }

  int least_far_frames(const CameraClock& clock) const {
    const double seconds = double(pair_.second().frames.size()) / std::max(1.0, 1 - clock.drift);
    return int(std::max(60.0, std::min(double(pair_.moments().size()), seconds) / 4));
  }

  // The best few of a grid of lags about the one at which both trails start together.
  std::vector<ClockTrial> best_far_lags(const CameraClock& start, bool at_other_rates) const {
    const std::int64_t first = pair_.moments().front().frame;
    const std::vector<std::int64_t>& own = pair_.second().frames;
    const double span = double(pair_.moments().back().frame - first);
    const double own_span = double(own.back() - own.front());
    std::vector<double> drifts{0};
    double reach = std::min<double>(most_far_lags, 0.75 * std::max(span, own_span) / stride_);
    if (at_other_rates) {
      drifts = usual_drifts();
      drifts.insert(drifts.end(), {-0.02, -0.01, 0.01, 0.02, std::min(0.9, 1 - own_span / span)});
      reach = std::min<double>(reach, lags_at_other_rate);
    }
    std::vector<ClockTrial> trials;
    for (const double drift : drifts) {
      const double together = double(first - own.front()) - drift * double(first - start.origin);
      for (int lag = -int(reach); lag <= int(reach); ++lag)
        trials.push_back({{together + lag * stride_, drift, start.origin}});
    }
    for_each_in_parallel(int(trials.size()), [&](int index) {
      trials[index] = pair_.trial(trials[index].clock);
      if (trials[index].frames < least_far_frames(trials[index].clock))
        trials[index].residual = INFINITY;
    });
    std::ranges::stable_sort(trials, std::greater(), evidence_of);
    std::vector<ClockTrial> best;
    for (const ClockTrial& trial : trials) {
      if (best.size() == 3 || evidence_of(trial) <= 0) break;
      const auto is_beside = [&](const ClockTrial& other) {
        return trial.clock.drift == other.clock.drift &&
               std::abs(trial.clock.offset - other.clock.offset) <= 4 * stride_;
      };
      if (std::ranges::none_of(best, is_beside)) best.push_back(trial);
    }
    return best;
  }

  TrailPair pair_;
  double stride_;  // Frames in which the target moves so little that no lag hides between.
  double good_;
};

}  // namespace

ClockTrial search_pair_clock(const Trail& first, const CameraClock& first_clock,
                             const Trail& second, const CameraClock& start, Reach reach) {
  return PairSearch(first, first_clock, second).best_from(start, reach);
}

}  // namespace recto::calibration
