// What Ceres solves: blocks, and small problems with numerical Jacobians. They share a file since
// its headers are slow to compile.
#include <ceres/evaluation_callback.h>
#include <ceres/loss_function.h>
#include <ceres/normal_prior.h>
#include <ceres/problem.h>
#include <ceres/solver.h>

#include <algorithm>
#include <memory>

#include "host/base/stop.hpp"
#include "host/geometry/adjustment.hpp"
#include "host/geometry/block_model.hpp"
#include "host/geometry/least_squares.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto {
namespace {

// Returns the cost as a sum of squares, or infinity.
double solve_with_ceres(ceres::Problem& problem, ceres::Solver::Options options,
                        const AdjustmentLimits& limits) {
  options.num_threads = 1;  // Several would add their sums in a different order on each run.
  options.max_num_iterations = limits.most_steps;
  options.function_tolerance = limits.least_gain;
  options.gradient_tolerance = 0;
  options.parameter_tolerance = 1e-12;
  // Near the solution rounding spoils steps, and giving up would lose all that was gained.
  options.max_num_consecutive_invalid_steps = limits.most_steps + 1;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  return summary.IsSolutionUsable() ? 2 * summary.final_cost : INFINITY;
}

// Ceres writes each trial into the unknowns before it asks for any residual.
class ModelMover final : public ceres::EvaluationCallback {
 public:
  ModelMover(BlockModel& model, const Eigen::VectorXd& unknowns)
      : model_(model), unknowns_(unknowns) {}

  void PrepareForEvaluation(bool, bool is_new) override {
    throw_if_stopped();
    if (is_new) model_.move_to(unknowns_);
  }

 private:
  BlockModel& model_;
  const Eigen::VectorXd& unknowns_;
};

class ObservationCost final : public ceres::CostFunction {
 public:
  ObservationCost(const BlockModel& model, const BlockObservation& observation)
      : model_(model), observation_(observation) {
    set_num_residuals(2);
    for (const Unknowns* part : model.of(observation)) {
      if (part->count > 0) mutable_parameter_block_sizes()->push_back(part->count);
    }
  }

  bool Evaluate(const double* const*, double* residual, double** jacobians) const override {
    LinearObservation at;
    model_.evaluate(observation_, jacobians != nullptr, at);
    std::copy_n(at.residual.data(), 2, residual);
    if (jacobians == nullptr) return true;
    const double* columns = at.jacobian.data();
    for (const int count : parameter_block_sizes()) {
      double* rows = *jacobians++;
      for (int i = 0; i < count; ++i) rows[i] = *columns++, rows[count + i] = *columns++;
    }
    return true;
  }

 private:
  const BlockModel& model_;
  const BlockObservation& observation_;
};

// By central differences.
Eigen::MatrixXd numerical_jacobian(const ResidualFunction& residuals_of,
                                   const Eigen::VectorXd& unknowns, Eigen::Index rows) {
  constexpr double nudge = 1e-6;
  Eigen::MatrixXd jacobian(rows, unknowns.size());
  for (Eigen::Index i = 0; i < unknowns.size(); ++i) {
    throw_if_stopped();
    Eigen::VectorXd above = unknowns, below = unknowns;
    above[i] += nudge, below[i] -= nudge;
    jacobian.col(i) = (residuals_of(above) - residuals_of(below)) / (2 * nudge);
  }
  return jacobian;
}

class NumericalCost final : public ceres::CostFunction {
 public:
  NumericalCost(const ResidualFunction& residuals_of, const SmallFit& start)
      : residuals_of_(residuals_of) {
    set_num_residuals(int(start.residuals.size()));
    mutable_parameter_block_sizes()->push_back(int(start.unknowns.size()));
  }

  bool Evaluate(const double* const* at, double* residuals, double** jacobians) const override {
    const Eigen::VectorXd unknowns = Eigen::VectorXd::Map(at[0], parameter_block_sizes()[0]);
    const Eigen::VectorXd found = residuals_of_(unknowns);
    if (!std::isfinite(found.squaredNorm())) return false;
    std::ranges::copy(found, residuals);
    if (jacobians == nullptr) return true;
    // At the edge of what is allowed, an unknown stays where it is.
    const Eigen::MatrixXd rows =
        numerical_jacobian(residuals_of_, unknowns, found.size()).transpose();
    std::transform(rows.data(), rows.data() + rows.size(), jacobians[0],
                   [](double entry) { return std::isfinite(entry) ? entry : 0; });
    return true;
  }

 private:
  const ResidualFunction& residuals_of_;
};

}  // namespace

double adjust_with_ceres(Block& block, const AdjustmentLimits& limits) {
  BlockModel model(block);
  Eigen::VectorXd unknowns = Eigen::VectorXd::Zero(model.size());
  ModelMover mover(model, unknowns);
  ceres::CauchyLoss loss(block.soft_limit_px.value_or(1));
  ceres::Problem::Options set_up;
  set_up.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
  set_up.evaluation_callback = &mover;
  ceres::Problem problem(set_up);
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.linear_solver_ordering = std::make_shared<ceres::ParameterBlockOrdering>();
  options.initial_trust_region_radius = 1e6;
  options.max_trust_region_radius = 1e10;  // Some damping remains, for what is all but open.

  std::vector<double*> parts;
  for (const BlockObservation& observation : block.observations) {
    throw_if_stopped();
    parts.clear();
    for (const Unknowns* part : model.of(observation)) {
      if (part->count == 0) continue;
      double* first = parts.emplace_back(&unknowns[part->first]);
      if (problem.HasParameterBlock(first)) continue;
      ceres::Matrix weights = ceres::Matrix::Zero(part->count, part->count);
      weights.diagonal() = Eigen::VectorXd::Map(&model.prior_weights()[part->first], part->count);
      const ceres::Vector means =
          Eigen::VectorXd::Map(&model.prior_means()[part->first], part->count);
      if (!weights.isZero(0))
        problem.AddResidualBlock(new ceres::NormalPrior(weights, means), nullptr, first);
      options.linear_solver_ordering->AddElementToGroup(first, part->first < model.shared_size());
    }
    if (parts.empty()) continue;
    problem.AddResidualBlock(new ObservationCost(model, observation),
                             block.soft_limit_px ? &loss : nullptr, parts);
  }
  const double cost_px2 = solve_with_ceres(problem, options, limits);
  model.move_to(unknowns);
  model.write_to(block);
  return cost_px2;
}

SmallFit minimise_squares(const ResidualFunction& residuals_of, const Eigen::VectorXd& start) {
  SmallFit fit{start, residuals_of(start)};
  if (start.size() == 0) fit.cofactor.emplace();
  if (start.size() == 0 || fit.residuals.size() == 0 || !std::isfinite(fit.cost())) return fit;
  ceres::Problem problem;
  problem.AddResidualBlock(new NumericalCost(residuals_of, fit), nullptr, fit.unknowns.data());
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_QR;
  solve_with_ceres(problem, options, {.least_gain = 1e-10});

  fit.residuals = residuals_of(fit.unknowns);
  const Eigen::MatrixXd normal =
      normal_matrix(numerical_jacobian(residuals_of, fit.unknowns, fit.residuals.size()));
  if (normal.allFinite() && symmetric_eigen(normal).values[0] > 1e-13 * normal.trace()) {
    fit.cofactor = invert_positive_definite(normal);
  }
  return fit;
}

}  // namespace recto
