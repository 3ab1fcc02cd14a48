#include "host/markers/timing/coarse_clock.hpp"

#include <algorithm>

#include "host/markers/timing/dropped_frames.hpp"
#include "host/markers/timing/far_search.hpp"
#include "host/markers/timing/lag_table.hpp"

namespace recto {
namespace {

struct TriedClock {
  CameraClock line;
  LagCourse course;
  std::vector<double> seen;  // Its costs, in order of size.

  double quantile(double share) const { return seen[std::size_t(share * double(seen.size()))]; }
};

class CoarseSearch {
 public:
  explicit CoarseSearch(const MomentCosts& costs) : costs_(costs) {
    constexpr double wanted_seeds = 3000;
    double seeds = 1;
    for (const std::int64_t frame : costs.film().spread_frames(8)) {
      seeds = std::max(seeds, double(costs.probe(frame).seeds.size()));
    }
    step_cost_ = costs.step_cost(seeds);
    for (const auto frame :
         costs.film().spread_frames(std::size_t(std::min(wanted_seeds / seeds, 300.0)))) {
      probes_.push_back(costs.probe(frame));
      if (probes_.back().seeds.empty()) probes_.pop_back();
    }
  }

  std::optional<CameraClock> run(ClockReach reach) {
    if (probes_.size() < fewest_probes) return std::nullopt;
    offer({costs_.film().clock().frames});
    for (const RateChoice rates : {RateChoice::same, RateChoice::others}) {
      if (reach == ClockReach::near || is_settled() ||
          (rates == RateChoice::others && has_one_rate()))
        break;
      for (const CameraClock& start : find_far_clocks(costs_, rates)) {
        if (!is_settled()) offer(start);
      }
    }
    if (!best_ || !meets(*best_)) return std::nullopt;
    CameraClock clock = best_->line;
    place_drops(costs_, probes_, best_->course.steps, clock);
    return clock;
  }

 private:
  static constexpr std::size_t fewest_probes = 6;

  bool meets(const TriedClock& tried) const {
    return tried.course.noise_only_share > 0.5 ||
           tried.quantile(0.5) <
               (costs_.is_labelled() ? std::log(costs_.film().plausible_px()) : -0.15);
  }

  // No other clock could do much better.
  bool is_settled() const {
    if (!best_ || 3 * best_->seen.size() < probes_.size() ||
        best_->course.penalty > 4 * step_cost_) {
      return false;
    }
    if (!costs_.is_labelled())
      return best_->quantile(0.85) < -0.3 || best_->course.noise_only_share > 0.9;
    return best_->quantile(0.85) <
           std::log(std::max(3 * costs_.noise_px(), 2 * harmless_residual_px));
  }

  // Recordings of one length that meet as well as keypoints do.
  bool has_one_rate() const {
    const CameraClock& other = costs_.witnesses()[0]->clock();
    const double lengths =
        other.period() * other.half_length() / costs_.film().clock().half_length();
    return best_ && costs_.is_labelled() && std::abs(lengths - 1) < 0.02 &&
           best_->quantile(0.5) <
               std::log(std::min(15 * costs_.noise_px(), costs_.film().plausible_px() / 2));
  }

  void offer(const CameraClock& start) {
    const auto is_tried = [&](const CameraClock& other) {
      return std::abs(other.terms[0] - start.terms[0]) + std::abs(other.terms[1] - start.terms[1]) <
             1.5;
    };
    if (std::ranges::any_of(starts_, is_tried)) return;
    starts_.push_back(start);
    TriedClock tried{start, find_lag_course(costs_, probes_, start)};
    const LagCourse& course = tried.course;
    // Steps were found in the frames of `start`, which a drift hardly stretches.
    const double lag = course.lag + (course.steps.empty() ? 0 : course.steps[0]);
    const double middle = start.middle();
    tried.line.set_line(middle, start.time_of(middle + lag), start.period() * (1 + course.drift));
    std::ranges::copy_if(course.costs, std::back_inserter(tried.seen),
                         [](double cost) { return !std::isnan(cost); });
    if (tried.seen.size() < std::max(fewest_probes, probes_.size() / 8)) return;
    std::ranges::sort(tried.seen);
    if (!best_ || is_better(tried, *best_)) best_ = std::move(tried);
  }

  bool is_better(const TriedClock& one, const TriedClock& other) const {
    double own = 0, gain = 0, count = 0;
    for (std::size_t at = 0; at < probes_.size(); ++at) {
      const double saved = other.course.costs[at] - one.course.costs[at];
      if (!std::isnan(saved)) own += one.course.costs[at], gain += saved, ++count;
    }
    if (count < fewest_probes) return one.quantile(0.5) < other.quantile(0.5) - std::log(2);
    const double simplicity = other.course.penalty - one.course.penalty;
    if (simplicity > 0 && gain > -simplicity / 2) return true;
    return gain + simplicity > step_cost_ + count * least_gain(costs_, own / count);
  }

  const MomentCosts& costs_;
  std::vector<MomentCosts::Probe> probes_;
  double step_cost_ = 0;
  std::vector<CameraClock> starts_;
  std::optional<TriedClock> best_;
};

}  // namespace

std::optional<CameraClock> find_coarse_clock(const MomentCosts& costs, ClockReach reach) {
  return CoarseSearch(costs).run(reach);
}

}  // namespace recto
