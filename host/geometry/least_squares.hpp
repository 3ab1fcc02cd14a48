// Least squares for a handful of unknowns, by Ceres, with a numerical Jacobian.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <optional>

namespace recto {

struct SmallFit {
  Eigen::VectorXd unknowns, residuals;
  // Their covariance per unit variance of a residual. Nothing if the residuals do not fix them.
  std::optional<Eigen::MatrixXd> cofactor;

  double cost() const { return residuals.allFinite() ? residuals.squaredNorm() : INFINITY; }
};

using ResidualFunction = std::function<Eigen::VectorXd(const Eigen::VectorXd& unknowns)>;

// Unknowns must be scaled so that a change of 1 is large. A residual that is not finite bars a
// step.
[[nodiscard]] SmallFit minimise_squares(const ResidualFunction& residuals_of,
                                        const Eigen::VectorXd& start);

}  // namespace recto
