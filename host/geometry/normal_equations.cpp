#include "host/geometry/normal_equations.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/base/stop.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

// The residual is treated as one more shared column, so that the sums hold the gradient too. Only
// their lower triangles are filled.
class Elimination {
 public:
  Elimination(const BlockModel& model, const Eigen::VectorXd& unknowns, double damping)
      : model_(model),
        unknowns_(unknowns),
        damping_(damping),
        shared_(model.shared_size()),
        sums_(Eigen::MatrixXd::Zero(shared_ + 1, shared_ + 1)),
        coupling_(Eigen::MatrixXd::Zero(8, shared_ + 1)) {
    const int kept = model.is_joint() ? 0 : model.size() - shared_;
    result_.squared_errors_px2.resize(model.block().cameras.size());
    result_.step.setZero(shared_ + kept);
    result_.by_shared.setZero(kept, shared_);
    result_.own_cofactors.setZero(kept, 8);
    shared_diagonal_.resize(shared_ + 1);
  }

  bool add(const BlockObservation& observation);
  bool eliminate(const Unknowns& part);
  std::optional<ReducedSystem> solve();

 private:
  // Returns the prior's part of the diagonal and of the gradient.
  std::pair<double, double> add_prior(int unknown) {
    const double weight = model_.prior_weights()[unknown];
    const double residual = weight * (unknowns_[unknown] - model_.prior_means()[unknown]);
    result_.cost_px2 += residual * residual;
    return {weight * weight, weight * residual};
  }

  const BlockModel& model_;
  const Eigen::VectorXd& unknowns_;
  double damping_;
  int shared_;
  Eigen::MatrixXd sums_, coupling_;
  Eigen::Matrix<double, 8, 8> own_ = Eigen::Matrix<double, 8, 8>::Zero();
  std::vector<double> shared_diagonal_;  // As it is before any elimination.
  std::vector<int> coupled_;
  ReducedSystem result_;
};

bool Elimination::add(const BlockObservation& observation) {
  LinearObservation at;
  const std::optional<double>& soft_limit_px = model_.block().soft_limit_px;
  if (!model_.evaluate(observation, true, at) && !soft_limit_px) return false;
  const double squared = at.residual.squaredNorm();
  const double excess = soft_limit_px ? squared / (*soft_limit_px * *soft_limit_px) : 0;
  result_.squared_errors_px2[observation.camera] += squared;
  result_.cost_px2 += excess > 0 ? squared * std::log1p(excess) / excess : squared;

  std::array<int, lens_term_count + 8 + 1> columns;
  int shared = 0, own = 0;
  for (const Unknowns* part : model_.of(observation)) {
    if (part->first >= shared_) own += part->count;
    for (int i = 0; i < part->count && part->first < shared_; ++i)
      columns[shared++] = part->first + i;
  }
  columns[shared] = shared_;
  const double weight = 1 / (1 + excess), *jacobian = at.jacobian.data();
  const auto column = [&](int i) { return i < shared ? jacobian + 2 * i : at.residual.data(); };
  const auto product = [&](const double* a, const double* b) {
    return weight * (a[0] * b[0] + a[1] * b[1]);
  };
  for (int i = 0; i <= shared; ++i) {
    shared_diagonal_[columns[i]] += product(column(i), column(i));
    for (int j = 0; j <= i; ++j) sums_(columns[i], columns[j]) += product(column(i), column(j));
  }
  const double* own_columns = jacobian + 2 * shared;
  for (int i = 0; i < own; ++i) {
    const double* by_own = own_columns + 2 * i;
    for (int j = 0; j <= i; ++j) own_(i, j) += product(by_own, own_columns + 2 * j);
    for (int j = 0; j <= shared; ++j) coupling_(i, columns[j]) += product(by_own, column(j));
  }
  return true;
}

bool Elimination::eliminate(const Unknowns& part) {
  const int count = part.count, first_row = part.first - shared_;
  for (int i = 0; i < count; ++i) {
    const auto [diagonal, gradient] = add_prior(part.first + i);
    own_(i, i) = (own_(i, i) + diagonal) * (1 + damping_);
    coupling_(i, shared_) += gradient;
  }
  if (!invert_in_place(own_.topLeftCorner(count, count))) return false;
  coupled_.clear();
  for (int column = 0; column <= shared_; ++column) {
    if (!coupling_.col(column).isZero(0)) coupled_.push_back(column);
  }
  const bool is_kept = !model_.is_joint();
  for (auto column = coupled_.begin(); column != coupled_.end(); ++column) {
    const PoseStep coupling = coupling_.col(*column), follower = -own_.lazyProduct(coupling);
    for (auto row = column; row != coupled_.end(); ++row)
      sums_(*row, *column) += PoseStep::Map(&coupling_(0, *row)).dot(follower);
    if (*column == shared_) result_.expected_gain_px2 -= coupling.dot(follower);
    for (int i = 0; i < count && is_kept; ++i) {
      (*column < shared_ ? result_.by_shared(first_row + i, *column)
                         : result_.step[part.first + i]) = follower[i];
    }
  }
  if (is_kept) result_.own_cofactors.middleRows(first_row, count) = own_.topRows(count);
  own_.setZero();
  coupling_.setZero();
  return true;
}

std::optional<ReducedSystem> Elimination::solve() {
  for (int i = 0; i < shared_; ++i) {
    const auto [diagonal, gradient] = add_prior(i);
    sums_(i, i) += diagonal + damping_ * shared_diagonal_[i];
    sums_(shared_, i) += gradient;
  }
  Eigen::MatrixXd& cofactor = result_.shared_cofactor = sums_.topLeftCorner(shared_, shared_);
  if (!invert_in_place(cofactor) || !std::isfinite(result_.cost_px2)) return std::nullopt;
  Eigen::VectorXd& step = result_.step;
  for (int i = 0; i < shared_; ++i) {
    for (int j = 0; j < shared_; ++j) step[i] -= cofactor(j, i) * sums_(shared_, j);
    result_.expected_gain_px2 -= step[i] * sums_(shared_, i);
    step.tail(result_.by_shared.rows()) += step[i] * result_.by_shared.col(i);
  }
  return std::move(result_);
}

}  // namespace

std::optional<ReducedSystem> normal_equations(BlockModel& model, const Eigen::VectorXd& unknowns,
                                              double damping) {
  model.move_to(unknowns);
  Elimination elimination(model, unknowns, damping);
  const auto& order = model.order();
  for (auto next = order.begin(); next != order.end();) {
    throw_if_stopped();
    const Unknowns* part = next->eliminated;
    for (; next != order.end() && next->eliminated == part; ++next) {
      if (!elimination.add(*next->observation)) return std::nullopt;
    }
    if (part != nullptr && !elimination.eliminate(*part)) return std::nullopt;
  }
  return elimination.solve();
}

}  // namespace recto
