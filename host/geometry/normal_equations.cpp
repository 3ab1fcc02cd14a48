#include "host/geometry/normal_equations.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

using Stretch = std::span<const BlockModel::Ordered>;

// Over the square of the soft limit. The loss then weighs the residual by 1 / (1 + excess).
double excess_of(const Block& block, double squared_px2) {
  return block.soft_limit_px ? squared_px2 / (*block.soft_limit_px * *block.soft_limit_px) : 0;
}

// The sums of some of the observations. The residual is treated as one more shared column, so that
// they hold the gradient too. What belongs to one eliminated part alone goes straight to `result`.
class Elimination {
 public:
  Elimination(const BlockModel& model, const Eigen::VectorXd& unknowns, double damping,
              ReducedSystem& result)
      : model_(model),
        unknowns_(unknowns),
        damping_(damping),
        shared_(model.shared_size()),
        sums_(model.envelope()),
        coupling_(8, shared_ + 1),
        columns_(shared_ + 1),
        squared_errors_px2_(model.block().cameras.size()),
        result_(result) {
    coupling_.setZero();
  }

  std::size_t entries() const { return sums_.entries(); }
  bool add(Stretch stretch);
  void add(const Elimination& other);
  bool solve();

 private:
  bool add(const BlockObservation& observation);
  bool eliminate(const Unknowns& part);
  template <int Rows>
  void subtract_coupling(const Unknowns& part);

  // Returns the prior's part of the diagonal and of the gradient.
  std::pair<double, double> add_prior(int unknown) {
    const double weight = model_.prior_weights()[unknown];
    const double residual = weight * (unknowns_[unknown] - model_.prior_means()[unknown]);
    cost_px2_ += residual * residual;
    return {weight * weight, weight * residual};
  }

  // In a joint block, one point that is seen by nothing must not hold up all the others.
  double damping_of(double diagonal) const {
    return damping_ * (model_.is_joint() ? std::max(diagonal, 1e-6) : diagonal);
  }

  struct Column {
    double diagonal = 0;  // As it is before any elimination.
    bool is_coupled = false;
  };

  const BlockModel& model_;
  const Eigen::VectorXd& unknowns_;
  double damping_;
  int shared_;
  EnvelopeMatrix sums_;
  Eigen::Matrix<double, 8, Eigen::Dynamic> coupling_;
  Eigen::Matrix<double, 8, 8> own_ = Eigen::Matrix<double, 8, 8>::Zero();
  std::vector<Column> columns_;
  std::vector<int> coupled_;
  std::vector<double> squared_errors_px2_;
  double cost_px2_ = 0, expected_gain_px2_ = 0;
  ReducedSystem& result_;
};

bool Elimination::add(Stretch stretch) {
  for (auto next = stretch.begin(); next != stretch.end();) {
    throw_if_stopped();
    const Unknowns* part = next->eliminated;
    for (; next != stretch.end() && next->eliminated == part; ++next) {
      if (!add(*next->observation)) return false;
    }
    if (part != nullptr && !eliminate(*part)) return false;
  }
  return true;
}

void Elimination::add(const Elimination& other) {
  sums_.add(other.sums_);
  for (int i = 0; i < shared_; ++i) columns_[i].diagonal += other.columns_[i].diagonal;
  for (std::size_t i = 0; i < squared_errors_px2_.size(); ++i)
    squared_errors_px2_[i] += other.squared_errors_px2_[i];
  cost_px2_ += other.cost_px2_, expected_gain_px2_ += other.expected_gain_px2_;
}

bool Elimination::add(const BlockObservation& observation) {
  LinearObservation at;
  if (!model_.evaluate(observation, true, at) && !model_.block().soft_limit_px) return false;
  const double squared = at.residual.squaredNorm(), excess = excess_of(model_.block(), squared);
  squared_errors_px2_[observation.camera] += squared;
  cost_px2_ += excess > 0 ? squared * std::log1p(excess) / excess : squared;

  struct Entry {
    int column;
    double x, y;
  };
  std::array<Entry, lens_term_count + 8 + 1> entries;
  const auto parts = model_.of(observation);
  int shared = 0, own = 0;
  for (const Unknowns* part : parts) {
    if (part->first >= shared_) own += part->count;
    for (int i = 0; i < part->count && part->first < shared_; ++i, ++shared)
      entries[shared] = {part->first + i, at.jacobian(0, shared), at.jacobian(1, shared)};
  }
  if (parts[0]->first > parts[1]->first)
    std::rotate(entries.begin(), entries.begin() + parts[0]->count, entries.begin() + shared);
  entries[shared] = {shared_, at.residual.x(), at.residual.y()};

  const double weight = 1 / (1 + excess);
  const auto by_own = [&](int i) { return at.jacobian.col(shared + i); };
  for (int i = 0; i <= shared; ++i) {
    const int column = entries[i].column;
    const double x = weight * entries[i].x, y = weight * entries[i].y;
    double* row = sums_.row(column);
    for (int j = 0; j <= i; ++j) row[entries[j].column] += x * entries[j].x + y * entries[j].y;
    columns_[column].diagonal += x * entries[i].x + y * entries[i].y;
    if (own > 0 && !std::exchange(columns_[column].is_coupled, true)) coupled_.push_back(column);
    for (int j = 0; j < own; ++j) coupling_(j, column) += x * by_own(j).x() + y * by_own(j).y();
  }
  for (int i = 0; i < own; ++i) {
    for (int j = 0; j <= i; ++j) own_(i, j) += weight * by_own(i).dot(by_own(j));
  }
  return true;
}

template <int Rows>
void Elimination::subtract_coupling(const Unknowns& part) {
  using Vector = Eigen::Vector<double, Rows>;
  const auto coupling = [&](int column) { return Vector::Map(&coupling_(0, column)); };
  for (auto row = coupled_.begin(); row != coupled_.end(); ++row) {
    const Vector follower = -own_.topLeftCorner<Rows, Rows>().lazyProduct(coupling(*row));
    double* sums = sums_.row(*row);
    for (auto column = coupled_.begin(); column <= row; ++column)
      sums[*column] += coupling(*column).dot(follower);
    if (*row == shared_) expected_gain_px2_ -= coupling(*row).dot(follower);
    for (int i = 0; i < part.count && (*row == shared_ || !model_.is_joint()); ++i) {
      (*row < shared_ ? result_.by_shared(part.first - shared_ + i, *row)
                      : result_.step[part.first + i]) = follower[i];
    }
  }
}

bool Elimination::eliminate(const Unknowns& part) {
  const int count = part.count;
  for (int i = 0; i < count; ++i) {
    const auto [diagonal, gradient] = add_prior(part.first + i);
    own_(i, i) += diagonal + damping_of(own_(i, i) + diagonal);
    coupling_(i, shared_) += gradient;
  }
  if (!invert_in_place(own_.topLeftCorner(count, count))) return false;
  std::ranges::sort(coupled_);
  count <= 4 ? subtract_coupling<4>(part) : subtract_coupling<8>(part);
  result_.own_cofactors.middleRows(part.first - shared_, count) = own_.topRows(count);
  own_.setZero();
  for (const int column : coupled_)
    coupling_.col(column).setZero(), columns_[column].is_coupled = false;
  coupled_.clear();
  return true;
}

// Fills in the shared unknowns' step, and all that is not about an eliminated part.
bool Elimination::solve() {
  double* gradient = sums_.row(shared_);
  for (int i = 0; i < shared_; ++i) {
    const auto [of_diagonal, of_gradient] = add_prior(i);
    sums_.row(i)[i] += of_diagonal + damping_of(columns_[i].diagonal);
    result_.step[i] = -(gradient[i] += of_gradient);
  }
  sums_.drop_last_row();
  if (!sums_.factor() || !std::isfinite(cost_px2_)) return false;
  sums_.solve(result_.step.data());
  for (int i = 0; i < shared_; ++i) expected_gain_px2_ -= result_.step[i] * gradient[i];
  result_.cost_px2 = cost_px2_, result_.expected_gain_px2 = expected_gain_px2_;
  result_.squared_errors_px2 = std::move(squared_errors_px2_);
  result_.shared_factor = std::move(sums_);
  return std::isfinite(expected_gain_px2_);
}

// The Jacobians are evaluated anew, since keeping them would take a kilobyte for each point.
void follow_shared_step(const BlockModel& model, Stretch stretch, ReducedSystem& system) {
  LinearObservation at;
  for (const auto& [part, observation] : stretch) {
    if (part == nullptr || !model.evaluate(*observation, true, at)) continue;
    const auto parts = model.of(*observation);
    Eigen::Vector2d change = Eigen::Vector2d::Zero();
    int column = 0;
    for (const Unknowns* shared : {parts[0], parts[1]}) {
      for (int i = 0; i < shared->count; ++i)
        change += at.jacobian.col(column++) * system.step[shared->first + i];
    }
    change /= 1 + excess_of(model.block(), at.residual.squaredNorm());
    for (int j = 0; j < part->count; ++j) {
      const double pull = at.jacobian.col(column + j).dot(change);
      for (int i = 0; i < part->count; ++i) {
        system.step[part->first + i] -=
            system.own_cofactors(part->first - model.shared_size() + i, j) * pull;
      }
    }
  }
}

// They depend on the block alone, so that the sums are the same on any number of threads.
std::vector<Stretch> stretches_of(Stretch all, std::size_t entries) {
  constexpr std::size_t least_observations = 2000, most_stretches = 8;
  const std::size_t count = std::clamp<std::size_t>(
      all.size() / std::max(least_observations, entries / 8), 1, most_stretches);
  std::vector<Stretch> stretches;
  for (std::size_t left = count; left > 0 && !all.empty(); --left) {
    std::size_t end = std::max<std::size_t>(all.size() / left, 1);
    while (end < all.size() && all[end].eliminated == all[end - 1].eliminated) ++end;
    stretches.push_back(all.first(end));
    all = all.subspan(end);
  }
  return stretches;
}

bool solve_jointly(const BlockModel& model, Elimination& total, ReducedSystem& system) {
  const std::vector<Stretch> stretches = stretches_of(model.order(), total.entries());
  const int count = int(stretches.size());
  std::vector<Elimination> others(std::max(count - 1, 0), total);
  std::vector<char> are_sound(count);
  for_each_in_parallel(count, [&](int i) {
    are_sound[i] = char((i == 0 ? total : others[i - 1]).add(stretches[i]));
  });
  if (std::ranges::count(are_sound, 0) > 0) return false;
  for (const Elimination& other : others) total.add(other);
  if (!total.solve()) return false;
  for_each_in_parallel(count, [&](int i) { follow_shared_step(model, stretches[i], system); });
  return true;
}

}  // namespace

std::optional<ReducedSystem> normal_equations(BlockModel& model, const Eigen::VectorXd& unknowns,
                                              double damping) {
  model.move_to(unknowns);
  const int shared = model.shared_size(), eliminated = model.size() - shared;
  std::optional<ReducedSystem> system(std::in_place);
  system->step.setZero(model.size());
  system->own_cofactors.setZero(eliminated, 8);
  system->by_shared.setZero(model.is_joint() ? 0 : eliminated, shared);
  Elimination elimination(model, unknowns, damping, *system);
  if (model.is_joint()) {
    if (!solve_jointly(model, elimination, *system)) system.reset();
  } else if (elimination.add(model.order()) && elimination.solve()) {
    for (int i = 0; i < shared; ++i)
      system->step.tail(eliminated) += system->step[i] * system->by_shared.col(i);
  } else {
    system.reset();
  }
  return system;
}

}  // namespace recto
