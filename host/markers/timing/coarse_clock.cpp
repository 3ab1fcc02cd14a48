#include "host/markers/timing/coarse_clock.hpp"

#include <algorithm>

#include "host/geometry/statistics.hpp"
#include "host/markers/misfit/cheapest_path.hpp"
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

// For each number of ticks that may be added to a frame, relative to the best.
std::vector<double> costs_of_shifts(const MomentCosts& costs, const CameraClock& clock,
                                    std::int64_t frame, std::span<const std::int64_t> shifts) {
  MomentCosts::Probe probe = costs.probe(frame);
  std::vector<double> row;
  double least = NAN;
  for (const std::int64_t shift : shifts) {
    least =
        std::fmin(least, row.emplace_back(costs.cost(probe, clock.time_of(double(frame + shift)))));
  }
  for (double& cost : row) cost = std::isnan(cost) ? 0.2 : std::min(cost - least, 2.0);
  return row;
}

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

  std::optional<CameraClock> run() {
    if (probes_.size() < fewest_probes) return std::nullopt;
    offer({costs_.film().clock().frames});
    for (const RateChoice rates : {RateChoice::same, RateChoice::others}) {
      if (is_settled() || (rates == RateChoice::others && has_one_rate())) break;
      for (const CameraClock& start : find_far_clocks(costs_, rates)) {
        if (!is_settled()) offer(start);
      }
    }
    if (!best_ || !meets(*best_)) return std::nullopt;
    CameraClock clock = best_->line;
    const std::vector<int>& steps = best_->course.steps;
    for (std::size_t at = 1; at < steps.size(); ++at) {
      if (steps[at] == steps[at - 1]) continue;
      // A probe next to a drop may fit either side, so the search takes in one more where it can.
      const std::size_t before =
          at - 1 - (at > 2 && steps[at - 3] == steps[at - 1] && steps[at - 2] == steps[at - 1]);
      const std::size_t after =
          at + (at + 2 < steps.size() && steps[at + 1] == steps[at] && steps[at + 2] == steps[at]);
      place_drops(clock, {probes_[before].frame, steps[before] - steps[0]},
                  {probes_[after].frame, steps[after] - steps[0]});
    }
    return clock;
  }

 private:
  static constexpr std::size_t fewest_probes = 6;

  bool meets(const TriedClock& tried) const {
    return tried.quantile(0.5) <
           (costs_.is_labelled() ? std::log(costs_.film().plausible_px()) : -0.15);
  }

  // No other clock could do much better.
  bool is_settled() const {
    if (!best_ || 3 * best_->seen.size() < probes_.size() ||
        best_->course.penalty > 4 * step_cost_) {
      return false;
    }
    if (!costs_.is_labelled()) return best_->quantile(0.85) < -0.3;
    return best_->quantile(0.85) <
           std::log(std::max(3 * costs_.noise_px(), 2 * harmless_residual_px));
  }

  // Recordings of one length that meet as well as keypoints do.
  bool has_one_rate() const {
    const CameraClock& other = costs_.witnesses()[0]->clock();
    const double lengths = other.period() * other.half_length() / costs_.film().clock().half_length();
    return best_ && costs_.is_labelled() && std::abs(lengths - 1) < 0.02 &&
           best_->quantile(0.5) < std::log(std::min(15 * costs_.noise_px(), costs_.film().plausible_px() / 2));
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
if (getenv("DBG")) {fprintf(stderr,"cam%d start %.2f %.4f -> %.2f %.5f pen %.1f seen %zu/%zu q %.2f %.2f %.2f\n",costs_.film().camera()+1,start.terms[0],start.period(),tried.line.terms[0],tried.line.period(),course.penalty,tried.seen.size(),probes_.size(),tried.quantile(.15),tried.quantile(.5),tried.quantile(.85));} // DBG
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

  // Finds in which frames the shift goes from the one to the other, at once or bit by bit.
  void place_drops(CameraClock& clock, FrameShift before, FrameShift after) const {
    constexpr std::int64_t frames_at_once = 48;
    if (after.frame == before.frame + 1) return clock.drop(after.frame, after.ticks - before.ticks);
    std::vector<std::int64_t> shifts{before.ticks}, frames{before.frame};
    while (shifts.back() != after.ticks) {
      shifts.push_back(shifts.back() + (after.ticks > before.ticks ? 1 : -1));
    }
    constexpr double forbidden = 1e9;
    std::vector table(1, std::vector(shifts.size(), forbidden));
    table[0].front() = 0;
    const std::int64_t stride = (after.frame - before.frame) / frames_at_once + 1;
    for (std::int64_t frame = before.frame + stride; frame < after.frame; frame += stride) {
      frames.push_back(frame);
      table.push_back(costs_of_shifts(costs_, clock, frame, shifts));
    }
    frames.push_back(after.frame);
    table.emplace_back(shifts.size(), forbidden).back() = 0;
    std::vector<std::size_t> path = cheapest_path(table, 2 * step_cost_);
    for (std::size_t at = 1; at < path.size(); ++at) {
      path[at] = std::max(path[at], path[at - 1]);
      if (path[at] == path[at - 1]) continue;
      place_drops(clock, {frames[at - 1], shifts[path[at - 1]]}, {frames[at], shifts[path[at]]});
    }
  }

  const MomentCosts& costs_;
  std::vector<MomentCosts::Probe> probes_;
  double step_cost_ = 0;
  std::vector<CameraClock> starts_;
  std::optional<TriedClock> best_;
};

}  // namespace

std::optional<CameraClock> find_coarse_clock(const MomentCosts& costs) {
  return CoarseSearch(costs).run();
}

void settle_drops(const MomentCosts& costs) {
  CameraClock clock = costs.film().clock();
  for (std::size_t at = 0; at < clock.shifts.size(); ++at) {
    FrameShift& shift = clock.shifts[at];
    const std::int64_t dropped = clock.dropped_at(at), reach = std::abs(dropped) + 6;
    const std::int64_t earlier = at > 0 ? clock.shifts[at - 1].frame : clock.frames.first;
    const std::int64_t later =
        at + 1 < clock.shifts.size() ? clock.shifts[at + 1].frame : clock.frames.last;
    const std::int64_t first = std::max(shift.frame - reach, earlier + 1);
    const std::int64_t last = std::min(shift.frame + reach, later - 1);
    double sum = 0, least = HUGE_VAL;
    for (std::int64_t frame = first, given = shift.frame; frame <= last; ++frame) {
      const double handicapped = sum + 0.01 * double(std::abs(frame - given));
      if (handicapped < least) least = handicapped, shift.frame = frame;
      const std::vector<double> row =
          costs_of_shifts(costs, clock, frame, std::array{shift.ticks - dropped, shift.ticks});
      sum += row[0] - row[1];
    }
  }
  costs.film().set_clock(clock);
}

}  // namespace recto
