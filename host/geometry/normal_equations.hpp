// A block's normal equations, with its cameras, or its targets and points, eliminated one by one
// (the Schur complement). The cost is therefore linear in their number.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "host/geometry/block_model.hpp"
#include "host/geometry/envelope_matrix.hpp"

namespace recto {

struct ReducedSystem {
  double cost_px2 = 0;                     // With the priors, and through the robust loss.
  std::vector<double> squared_errors_px2;  // Of each camera's observations alone.
  EnvelopeMatrix shared_factor;            // Cholesky's.
  Eigen::VectorXd step;                    // Of Gauss-Newton.
  double expected_gain_px2 = 0;
  // These have a row for each eliminated unknown: its cofactor with the others of its part while
  // the shared unknowns are held, and, unless the block is joint, how it follows those.
  Eigen::Matrix<double, Eigen::Dynamic, 8, Eigen::RowMajor> own_cofactors;
  Eigen::MatrixXd by_shared;
};

// Moves the model to `unknowns`. Each diagonal grows by the share `damping`. Nothing if a fit by
// least squares does not see a point, or some unknown is wholly open.
[[nodiscard]] std::optional<ReducedSystem> normal_equations(BlockModel& model,
                                                            const Eigen::VectorXd& unknowns,
                                                            double damping);

}  // namespace recto
