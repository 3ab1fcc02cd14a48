#include "host/geometry/reliability.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "host/base/stop.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

constexpr int first_lens_column = 8, residual_column = 13;
using FitMatrix = Eigen::Matrix<double, 14, 14>;
using FitVector = Eigen::Vector<double, 14>;

constexpr double hidden_sigmas = 3;
// A mark is untested if an error that adds 1 px to the residuals moves the result by more than
// this. Six marks in two rows have 5, and four corners with two marks inside 15 or more.
constexpr double most_hidden_gain = 15;
constexpr double least_redundancy = 1e-6;
constexpr double rival_margin = 9.2;        // In variances: odds of a hundred to one.
constexpr double significant_sigmas = 4;    // Of the misfit that a suspect explains.
constexpr double spoiling_shift = 6;        // Times the noise.
constexpr double ordinary_noise_ratio = 3;  // Times the usual noise.
constexpr double slip_sigmas = 20;          // The size of a slip that is not plain at a glance.
// Sound marks, too, move the fit when they are left out. This share of the largest such move keeps
// a slip within the stated error's factor of three, and adds little for sound marks.
constexpr double slip_share = 0.6;

FitMatrix sums_of(std::span<const LinearMark> marks) {
  FitMatrix sums = FitMatrix::Zero();
  for (const LinearMark& mark : marks) sums += mark.rows.transpose().lazyProduct(mark.rows);
  return sums;
}

// The cofactor of the unknowns that are free, in a matrix that is zero for all other columns.
FitMatrix free_cofactor(const FitMatrix& sums, const Eigen::Vector<double, 5>& lens_freedom,
                        double noise_px) {
  FitVector free = FitVector::Zero(), prior_weight = FitVector::Ones();
  for (int i = 0; i < residual_column; ++i) {
    const bool is_own = i < first_lens_column;
    if (is_own ? sums(i, i) == 0 : lens_freedom[i - first_lens_column] == 0) continue;
    free[i] = 1;
    prior_weight[i] =
        is_own ? 1e-12 * sums(i, i) : std::pow(noise_px / lens_freedom[i - first_lens_column], 2);
  }
  const FitMatrix mask = free * free.transpose();
  FitMatrix normal = sums.cwiseProduct(mask);
  normal.diagonal() += prior_weight;
  const auto inverse = invert_positive_definite(normal);
  return inverse ? FitMatrix(inverse->cwiseProduct(mask)) : FitMatrix::Zero();
}

// Times rows, it gives what is left of each column once the free unknowns have followed it.
FitMatrix remainder_after(const FitMatrix& cofactor, const FitMatrix& sums) {
  return FitMatrix::Identity() - cofactor.lazyProduct(sums);
}

double largest_eigenvalue(const Eigen::Matrix2d& symmetric) {
  return symmetric.trace() / 2 +
         std::hypot((symmetric(0, 0) - symmetric(1, 1)) / 2, symmetric(0, 1));
}

// The root of the largest variance of jacobian * x, where x has this cofactor.
double largest_spread(const Eigen::Matrix2d& jacobian, const Eigen::Matrix2d& cofactor) {
  return std::sqrt(largest_eigenvalue(jacobian * cofactor * jacobian.transpose()));
}

// One fault of two unknowns: a mark's x and y, or k1 and k2.
struct FaultTest {
  Eigen::Matrix2d normal;  // For a mark, its redundancy.
  Eigen::Vector2d gradient, prior_weight;

  Eigen::Matrix2d cofactor() const {
    return (normal + Eigen::Matrix2d(prior_weight.asDiagonal())).inverse();
  }
  Eigen::Vector2d size() const { return cofactor() * gradient; }
  double gain_px2() const { return gradient.dot(size()); }
};

// What a fault does to the result.
struct FaultEffect {
  double largest_px = 0, largest_units = 0, mean_units2 = 0;        // Of its estimated size.
  double largest_gain = 0, mean_gain2 = 0, mean_spread_units2 = 0;  // Per px of noise.
  double hidden_units = 0;
};

template <typename JacobianAt>
FaultEffect effect_of(const FaultTest& fault, std::span<const FitProbe> probes, double noise_px,
                      const JacobianAt& jacobian_at) {
  const Eigen::Matrix2d cofactor = fault.cofactor();
  const Eigen::Vector2d size = fault.size();
  FaultEffect effect;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const Eigen::Matrix2d in_photo = jacobian_at(i), in_world = probes[i].world_by_px * in_photo;
    const double units = (in_world * size).norm(), gain = largest_spread(in_photo, cofactor);
    const double spread = largest_spread(in_world, cofactor);
    effect.largest_px = std::max(effect.largest_px, (in_photo * size).norm());
    effect.largest_units = std::max(effect.largest_units, units);
    effect.largest_gain = std::max(effect.largest_gain, gain);
    effect.hidden_units = std::max(effect.hidden_units, units + hidden_sigmas * noise_px * spread);
    effect.mean_units2 += units * units / probes.size();
    effect.mean_gain2 += gain * gain / probes.size();
    effect.mean_spread_units2 += spread * spread / probes.size();
  }
  return effect;
}

class ReliabilityAnalysis {
 public:
  ReliabilityAnalysis(const LinearFit& fit, std::span<const FitProbe> probes)
      : fit_(fit), probes_(probes) {
    FitMatrix fitted = sums_of(fit.control);
    fitted.bottomRightCorner<6, 6>() += fit.other_photos.sums;
    const FitMatrix cofactor = free_cofactor(fitted, fit.lens_freedom, fit.usual_px);
    left_by_fit_ = remainder_after(cofactor, fitted);
    for (const FitProbe& probe : probes)
      weighted_probes_.emplace_back(probe.rows.lazyProduct(cofactor));
    test_faults(fitted + sums_of(fit.checks));
  }

  Reliability run() {
    double variance = judge_lens();
    for (std::size_t i = 0; i < probes_.size(); ++i) {
      const Eigen::Matrix2d cofactor = weighted_probes_[i].lazyProduct(probes_[i].rows.transpose());
      const Eigen::Matrix2d& to_world = probes_[i].world_by_px;
      variance += std::pow(noise_after(0), 2) *
                  (to_world * cofactor * to_world.transpose()).trace() / probes_.size();
    }
    result_.error_units = std::sqrt(variance);
    for (std::size_t mark = 0; mark < fit_.control.size(); ++mark) judge_control(mark);
    for (std::size_t i = 0; i < fit_.checks.size(); ++i) {
      if (is_suspect(marks_[fit_.control.size() + i]))
        result_.suspects.points.push_back(fit_.checks[i].point);
    }
    const double rest_px = noise_after(best_gain_px2_);
    result_.suspects.explain_all = rest_px <= ordinary_noise_ratio * fit_.usual_px;
    result_.suspects.matter = is_significant(best_gain_px2_) &&
                              shift_px_ > spoiling_shift * std::max(rest_px, fit_.usual_px);
    return result_;
  }

 private:
  void test_faults(const FitMatrix& sums) {
    const FitMatrix cofactor = free_cofactor(sums, fit_.lens_freedom, fit_.usual_px);
    const FitMatrix left = remainder_after(cofactor, sums);
    for (const auto* marks : {&fit_.control, &fit_.checks}) {
      for (const LinearMark& mark : *marks) {
        const FitRows weighted = mark.rows.lazyProduct(cofactor);
        const FaultTest& test = marks_.emplace_back(
            FaultTest{Eigen::Matrix2d::Identity() - weighted.lazyProduct(mark.rows.transpose()),
                      mark.rows.lazyProduct(left.col(residual_column)),
                      Eigen::Vector2d::Constant(least_redundancy)});
        squares_px2_ += test.gradient.squaredNorm();
        redundancy_ += test.normal.trace();
        best_gain_px2_ = std::max(best_gain_px2_, test.gain_px2());
      }
    }
    // A term that was fitted is no fault: its uncertainty is propagated with the noise.
    held_ = (fit_.lens_freedom.head<2>().array() == 0).cast<double>().matrix().asDiagonal();
    const FitMatrix reduced = sums.lazyProduct(left);
    lens_ = {held_ * reduced.block<2, 2>(first_lens_column, first_lens_column) * held_,
             held_ * reduced.block<2, 1>(first_lens_column, residual_column),
             lens_prior_weights(fit_.usual_px)};
    // The other photos help to size the lens, but only this one's residuals are to be explained.
    FitVector change = left.col(residual_column);
    change -= left.middleCols<2>(first_lens_column).lazyProduct(lens_.size());
    lens_gain_px2_ = squares_px2_;
    for (const auto* marks : {&fit_.control, &fit_.checks}) {
      for (const LinearMark& mark : *marks)
        lens_gain_px2_ -= mark.rows.lazyProduct(change).squaredNorm();
    }
    lens_gain_px2_ = std::max(0.0, lens_gain_px2_);
    best_gain_px2_ = std::max(best_gain_px2_, lens_gain_px2_);
  }

  static Eigen::Vector2d lens_prior_weights(double noise_px) {
    return (noise_px / Eigen::Array2d(usual_k1, usual_k2)).square();
  }

  double noise_after(double gain_px2) const {
    return pooled_noise_px(squares_px2_ - gain_px2, redundancy_ - (gain_px2 > 0 ? 2 : 0),
                           fit_.usual_px);
  }
  bool is_significant(double gain_px2) const {
    return gain_px2 > std::pow(significant_sigmas * noise_after(gain_px2), 2);
  }
  bool is_rival(double gain_px2) const {
    return best_gain_px2_ - gain_px2 < rival_margin * std::pow(noise_after(best_gain_px2_), 2);
  }
  bool is_suspect(const FaultTest& mark) const { return is_rival(mark.gain_px2()); }

  void suspect(const FaultEffect& effect) {
    shift_px_ = std::max(shift_px_, effect.largest_px);
    result_.suspects.shift_units = std::max(result_.suspects.shift_units, effect.largest_units);
  }

  // Returns the lens's part of the squared error.
  double judge_lens() {
    const double noise_px = std::min(noise_after(0), noise_after(lens_gain_px2_));
    const auto jacobian_at = [&](std::size_t i) -> Eigen::Matrix2d {
      return probes_[i].rows.lazyProduct(left_by_fit_.middleCols<2>(first_lens_column)) * held_;
    };
    const Eigen::Vector2d prior_weight = lens_prior_weights(noise_px);
    const FaultEffect effect =
        effect_of({lens_.normal, lens_.gradient, prior_weight}, probes_, noise_px, jacobian_at);
    const bool shows = is_significant(lens_gain_px2_);
    result_.suspects.lens = shows && is_rival(lens_gain_px2_);
    if (result_.suspects.lens) suspect(effect);
    if (fit_.lens_is_given && !shows) return 0;

    const FaultTest unseen{Eigen::Matrix2d::Zero(), Eigen::Vector2d::Zero(), prior_weight};
    const double prior_gain2 = effect_of(unseen, probes_, noise_px, jacobian_at).mean_gain2;
    result_.lens_is_untested =
        !fit_.lens_is_given &&
        is_lens_untested(noise_px * std::sqrt(effect.mean_gain2), noise_px * std::sqrt(prior_gain2),
                         std::max(noise_px, fit_.usual_px));
    result_.hidden_lens_units = effect.hidden_units;
    return effect.mean_units2 + noise_px * noise_px * effect.mean_spread_units2;
  }

  void judge_control(std::size_t index) {
    throw_if_stopped();
    const LinearMark& mark = fit_.control[index];
    const FaultTest& test = marks_[index];
    const auto jacobian_at = [&](std::size_t i) -> Eigen::Matrix2d {
      return weighted_probes_[i].lazyProduct(mark.rows.transpose());
    };
    const FaultEffect effect = effect_of(test, probes_, noise_after(0), jacobian_at);
    const bool is_blind = largest_eigenvalue(test.cofactor()) > 0.5 / least_redundancy;
    result_.hidden_mark_units =
        is_blind ? INFINITY : std::max(result_.hidden_mark_units, effect.hidden_units);
    if (effect.largest_gain > most_hidden_gain) result_.untested_points.push_back(mark.point);
    if (!is_suspect(test)) return;

    result_.suspects.points.push_back(mark.point);
    const FaultTest slip{test.normal, test.gradient,
                         Eigen::Vector2d::Constant(std::pow(slip_sigmas, -2))};
    const FaultEffect likely = effect_of(slip, probes_, 0, jacobian_at);
    suspect(likely);
    result_.error_units = std::max(result_.error_units, slip_share * std::sqrt(likely.mean_units2));
  }

  const LinearFit& fit_;
  std::span<const FitProbe> probes_;
  std::vector<FitRows> weighted_probes_;  // Each probe's rows times the fit's cofactor.
  FitMatrix left_by_fit_;
  std::vector<FaultTest> marks_;  // Control, then checks.
  FaultTest lens_;
  Eigen::Matrix2d held_;
  double squares_px2_ = 0, redundancy_ = 0, lens_gain_px2_ = 0, best_gain_px2_ = 0, shift_px_ = 0;
  Reliability result_;
};

}  // namespace

FitRows lens_rows(const Eigen::Vector2d& px, int width_px, int height_px) {
  const double corner_px = std::hypot(width_px, height_px) / 2;
  const Eigen::Vector2d out_px = px - Eigen::Vector2d(width_px - 1, height_px - 1) / 2;
  const double r2 = out_px.squaredNorm() / (corner_px * corner_px);
  FitRows rows = FitRows::Zero();
  rows.middleCols<5>(first_lens_column) << out_px * r2, out_px * r2 * r2, out_px,
      corner_px * Eigen::Matrix2d::Identity();
  return rows;
}

LensEvidence lens_evidence(std::span<const LinearMark> marks) {
  const FitMatrix sums = sums_of(marks);
  const FitMatrix left =
      remainder_after(free_cofactor(sums, Eigen::Vector<double, 5>::Zero(), 0), sums);
  return {sums.bottomRows<6>().lazyProduct(left.rightCols<6>())};
}

Reliability assess_reliability(const LinearFit& fit, std::span<const FitProbe> probes) {
  return ReliabilityAnalysis(fit, probes).run();
}

std::vector<int> rivals_of_blunder(LinearFit fit, const LinearMark& left_out) {
  fit.checks.push_back(left_out);
  std::vector<int> rivals = assess_reliability(fit).suspects.points;
  std::erase(rivals, left_out.point);
  return rivals;
}

bool is_lens_untested(double posterior_px, double prior_px, double noise_px) {
  const bool has_learnt_little = posterior_px > prior_px / 2;
  return posterior_px > (has_learnt_little ? 1.25 : 4) * noise_px;
}

double pooled_noise_px(double squares_px2, double redundancy, double usual_px) {
  const double squares = std::max(0.0, squares_px2);
  // Four or more residuals are seldom a third of their noise, so precise marks earn some trust.
  const double prior_px =
      redundancy > 3.5 ? std::clamp(3 * std::sqrt(squares / redundancy), usual_px / 3, usual_px)
                       : usual_px;
  return std::sqrt((squares + 2 * prior_px * prior_px) / (std::max(0.0, redundancy) + 2));
}

}  // namespace recto
