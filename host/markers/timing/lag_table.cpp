#include "host/markers/timing/lag_table.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "host/geometry/statistics.hpp"
#include "host/markers/misfit/cheapest_path.hpp"
#include "host/markers/timing/dropped_frames.hpp"

namespace recto {
namespace {

constexpr int near_cells = 2 * cells_per_tick, wide_cells = 60 * cells_per_tick;

// One probe's costs. Lags are counted in cells.
struct LagRow {
  int first = 0;
  std::vector<float> costs;
  int best = 0;
  double least = NAN;
  double beyond = NAN;   // For the lags that were not tried.
  double as_good = NAN;  // What noise lets the right lag cost.

  double weight = 0, chance = 0;

  double at(int cell) const {
    return cell < first || cell >= first + std::ssize(costs) ? beyond : costs[cell - first];
  }
};

class LagTable {
 public:
  LagTable(const MomentCosts& costs, std::span<MomentCosts::Probe> probes, const CameraClock& start)
      : costs_(costs), probes_(probes), start_(start) {
    for (std::size_t row = 0; row < probes.size(); ++row) {
      seeds_ += double(probes[row].seeds.size()) / double(probes.size());
      rows_.push_back(measure(row, 0, near_cells));
    }
    step_cost_ = costs.step_cost(seeds_);
    fits_somewhere_ = follow_lag();
    std::vector<double> leasts;
    for (const LagRow& row : rows_) {
      if (std::isnan(row.least)) continue;
      leasts.push_back(row.as_good);
      lowest_ = std::min(lowest_, row.best), highest_ = std::max(highest_, row.best);
    }

    // A lag that only lessens the miss of a knocked camera must gain nothing.
    const double level = std::max(quantile_of(leasts, 0.4), std::log(costs.noise_px()));
    if (costs.is_labelled()) ceiling_ = level + std::log(4);
  }

  LagCourse simplest_course() const {
    const LagCourse constant = best_constant();
    std::vector<LagCourse> freer;
    if (fits_somewhere_) freer = {best_line(constant), best_steps(0)};
    if (fits_somewhere_ && freer[1].penalty > 0) {
      if (const double drift = drift_of_fractions(); drift != 0) freer.push_back(best_steps(drift));
    }
    LagCourse best = constant;
    for (const LagCourse& course : freer) {
      if (total(course) < total(best) && beats(course, constant)) best = course;
    }
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const double cost = best.costs.emplace_back(rows_[row].at(cell_of(lag_of(best, row))));
      best.noise_only_share +=
          (cost + rows_[row].chance < std::log(1.5 * costs_.noise_px())) / double(rows_.size());
    }
    return best;
  }

 private:
  static int cell_of(double lag) { return int(std::floor(lag * cells_per_tick + 0.5)); }
  static double lag_of_cell(int cell) { return double(cell) / cells_per_tick; }
  double place_of(std::size_t row) const { return double(probes_[row].frame) - start_.middle(); }

  LagRow measure(std::size_t row, int centre, int reach) const {
    const auto time_of = [&](int cell) {
      return start_.time_of(double(probes_[row].frame) + lag_of_cell(cell));
    };
    const double chance = costs_.chance_cost(probes_[row], time_of(centre));
    LagRow measured{.first = centre - reach, .best = centre, .chance = chance};
    for (int cell = centre - reach; cell <= centre + reach; ++cell) {
      const double cost = costs_.cost(probes_[row], time_of(cell)) - chance;
      measured.costs.push_back(float(cost));
      if (std::isnan(cost)) continue;
      if (!(cost >= measured.least)) measured.least = cost, measured.best = cell;
    }
    const auto mean_from = [&](std::size_t first) {
      return Eigen::Vector4f::Map(&measured.costs[first]).mean();
    };
    measured.beyond = std::fmax(mean_from(0), mean_from(measured.costs.size() - 4));
    measured.as_good =
        measured.least + std::min(2 * costs_.scatter(double(probes_[row].seeds.size())), 0.5);
    measured.weight = costs_.briskness(probes_[row]);
    // A long take would otherwise keep every lag that was tried.
    if (reach > near_cells) probes_[row].witnesses.assign(costs_.witnesses().size(), {});
    return measured;
  }

  // False if there is no place to start from.
  bool follow_lag() {
    const int run = std::min(std::max(int(24 / seeds_), 4), int(rows_.size()));
    int start = 0, start_cell = 0;
    double level = HUGE_VAL;
    for (int first = 0; first + run <= std::ssize(rows_); ++first) {
      for (int cell = -near_cells; cell <= near_cells; ++cell) {
        double sum = 0;
        for (int row = first; row < first + run; ++row) sum += rows_[row].at(cell) / run;
        if (sum < level) level = sum, start = first + run / 2, start_cell = cell;
      }
    }
    const double scatter = costs_.scatter(seeds_);
    if (level > (costs_.is_labelled() ? std::log(costs_.film().plausible_px())
                                      : -0.2 - 4 * scatter / std::sqrt(run)))
      return false;
    const double fitting = costs_.is_labelled()
                               ? std::max(level + std::log(3), std::log(harmless_residual_px))
                               : std::max(level / 2, -0.5);
    for (const int way : {-1, 1}) {
      int centre = start_cell, failures = 0;
      for (int at = start; at >= 0 && at < std::ssize(rows_); at += way) {
        LagRow& row = rows_[at];
        if (std::abs(centre) > cells_per_tick / 2) row = measure(at, centre, near_cells);
        if (!costs_.is_labelled() && row.weight < 0.5) continue;
        // What no lag mends is tried less often.
        failures += row.least > fitting;
        if (row.least > fitting && (failures < 4 || failures % 8 == 0)) {
          row = measure(at, centre, wide_cells);
        }
        if (!(row.least <= fitting)) continue;
        const bool is_far = std::abs(row.best - centre) > near_cells;
        const bool moves = !(row.at(centre) < row.least + 0.3 + (is_far ? 3 * scatter : 0));
        if (moves) centre = row.best;
        if (moves || !is_far) failures = 0;
      }
    }
    return true;
  }

  // Above the row's best. A true lag leaves one end of the take unseen, so that costs little.
  double cost_at(std::size_t row, double lag) const {
    const LagRow& own = rows_[row];
    const double cost = own.at(cell_of(lag));
    return own.weight *
           (std::isnan(cost) ? 0.1 : std::max(std::min(cost, ceiling_) - own.as_good, 0.0));
  }

  double lag_of(const LagCourse& course, std::size_t row) const {
    return course.lag + course.drift * place_of(row) +
           (course.steps.empty() ? 0 : course.steps[row]);
  }

  double total(const LagCourse& course) const {
    double sum = course.penalty;
    for (std::size_t row = 0; row < rows_.size(); ++row) sum += cost_at(row, lag_of(course, row));
    return sum;
  }

  bool beats(const LagCourse& freer, const LagCourse& simpler) const {
    double before = 0, after = 0, left = 0, count = 0;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const double lag = lag_of(freer, row), other = lag_of(simpler, row);
      if (std::abs(lag - other) < 0.2 || std::isnan(rows_[row].at(cell_of(lag)))) continue;
      if (cost_at(row, other) == cost_at(row, lag)) continue;
      const double weight = rows_[row].weight;
      before += cost_at(row, other), after += cost_at(row, lag), count += weight;
      left += weight * rows_[row].at(cell_of(lag));
    }
    return count >= 1.5 && before - after > freer.penalty + step_cost_ / 2 &&
           before - after > count * least_gain(costs_, left / count);
  }

  LagCourse best_constant() const {
    const auto cost_of = [&](int cell) {
      return total({lag_of_cell(cell)}) + 0.02 * std::log1p(std::abs(cell));
    };
    return {lag_of_cell(std::ranges::min(std::views::iota(lowest_, highest_ + 1), {}, cost_of))};
  }

  // Through the best lags of two probes, and then by a pattern search.
  LagCourse best_line(LagCourse best) const {
    double least = total(best);
    const auto offer = [&](double lag, double drift) {
      const double cost = total({lag, drift});
      if (cost < least && std::abs(drift) < 0.3) least = cost, best = {lag, drift};
    };
    for (const std::size_t apart : {rows_.size() / 5 + 1, rows_.size() / 2 + 1}) {
      for (std::size_t row = 0; row + apart < rows_.size(); ++row) {
        const double drift = lag_of_cell(rows_[row + apart].best - rows_[row].best) /
                             (place_of(row + apart) - place_of(row));
        offer(lag_of_cell(rows_[row].best) - drift * place_of(row), drift);
      }
    }
    for (const double size : {0.5, 0.25, 0.125, 0.125, 0.06, 0.06}) {
      for (const double move : {-size, size}) {
        offer(best.lag + move, best.drift);
        offer(best.lag, best.drift + move / start_.half_length());
      }
    }
    best.penalty = step_cost_;
    return best;
  }

  LagCourse best_steps(double drift) const {
    const int slip = int(std::abs(drift) * start_.half_length()) + 2;
    const int first = lowest_ / cells_per_tick - slip, last = highest_ / cells_per_tick + slip;
    std::vector<LagCourse> courses;
    for (int cell = 0; cell < cells_per_tick; ++cell) {
      LagCourse& course = courses.emplace_back(lag_of_cell(cell), drift);
      std::vector<std::vector<double>> table(rows_.size());
      for (std::size_t row = 0; row < rows_.size(); ++row) {
        for (int step = first; step <= last; ++step) {
          table[row].push_back(cost_at(row, course.lag + drift * place_of(row) + step));
        }
      }
      for (const std::size_t column : cheapest_path(table, step_cost_)) {
        course.steps.push_back(first + int(column));
      }
      course.penalty = penalty_of(course.steps);
    }
    LagCourse best =
        std::ranges::min(courses, {}, [&](const LagCourse& course) { return total(course); });
    if (best.penalty == 0 && drift == 0) return best;
    CameraClock line = start_;
    line.set_line(start_.middle(), start_.time_of(start_.middle() + best.lag),
                  start_.period() * (1 + drift));
    confirm_steps(costs_, line, probes_, best.steps);
    best.penalty = penalty_of(best.steps) + (drift != 0 ? step_cost_ : 0);
    return best;
  }

  double penalty_of(std::span<const int> steps) const {
    double count = 0;
    for (std::size_t at = 1; at < steps.size(); ++at) count += steps[at] != steps[at - 1];
    return count * step_cost_;
  }

  // Lost frames leave a lag's fraction alone, so the fractions show the drift between them.
  double drift_of_fractions() const {
    const auto fraction_of = [](int cell) { return cell & (cells_per_tick - 1); };
    std::vector<std::array<double, cells_per_tick>> folded(rows_.size());
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      for (int cell = 0; cell < cells_per_tick; ++cell) {
        const int near = rows_[row].best + cell - cells_per_tick / 2;
        folded[row][fraction_of(near)] = cost_at(row, lag_of_cell(near));
      }
    }
    const auto drift_of = [&](int slip) { return lag_of_cell(slip) / (2 * start_.half_length()); };
    const auto cost_of = [&](int slip) {
      std::array<double, cells_per_tick> sums{};
      for (std::size_t row = 0; row < rows_.size(); ++row) {
        const int moved = cell_of(drift_of(slip) * place_of(row));
        for (int cell = 0; cell < cells_per_tick; ++cell) {
          sums[cell] += folded[row][fraction_of(cell + moved)];
        }
      }
      return std::ranges::min(sums) + 0.1 * std::log1p(std::abs(slip));
    };
    const int reach = std::min(highest_ - lowest_ + near_cells, 2 * wide_cells);
    return drift_of(std::ranges::min(std::views::iota(-reach, reach + 1), {}, cost_of));
  }

  const MomentCosts& costs_;
  std::span<MomentCosts::Probe> probes_;
  const CameraClock& start_;
  std::vector<LagRow> rows_;
  int lowest_ = 0, highest_ = 0;  // Of the rows' best cells.
  double seeds_ = 0, step_cost_ = 0;
  double ceiling_ = HUGE_VAL;  // What a probe costs that does not fit.
  bool fits_somewhere_ = false;
};

}  // namespace

LagCourse find_lag_course(const MomentCosts& costs, std::span<MomentCosts::Probe> probes,
                          const CameraClock& start) {
  return LagTable(costs, probes, start).simplest_course();
}

double least_gain(const MomentCosts& costs, double freer_cost) {
  const bool leaves_noise = freer_cost < std::log(1.5 * std::max(costs.noise_px(), 0.15));
  return !costs.is_labelled() || leaves_noise ? 0.08 : std::log(1.5);
}

}  // namespace recto
