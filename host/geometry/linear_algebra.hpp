// The matrix decompositions that all modules share. Eigen's own take a minute to compile, so these
// are OpenCV's. A matrix that is not finite gives a result that is not.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>

namespace recto {

// matrix = u * values.asDiagonal() * v.leftCols(values.size()).transpose()
struct SingularDecomposition {
  Eigen::MatrixXd u;       // Thin.
  Eigen::VectorXd values;  // Largest first.
  Eigen::MatrixXd v;       // Square, so it includes the null space of a wide matrix.
};
[[nodiscard]] SingularDecomposition singular_decomposition(const Eigen::MatrixXd& matrix);

// The unit vector x that minimises |matrix * x|.
[[nodiscard]] Eigen::VectorXd null_vector(const Eigen::MatrixXd& matrix);

struct SymmetricEigen {
  Eigen::VectorXd values;   // Smallest first.
  Eigen::MatrixXd vectors;  // As columns.
};
[[nodiscard]] SymmetricEigen symmetric_eigen(const Eigen::MatrixXd& matrix);

// design' * design
[[nodiscard]] Eigen::MatrixXd normal_matrix(const Eigen::MatrixXd& design);

// These read the lower triangle of a symmetric matrix, and fail unless it is positive definite.
[[nodiscard]] std::optional<Eigen::MatrixXd> solve_positive_definite(Eigen::MatrixXd matrix,
                                                                     Eigen::MatrixXd right);
[[nodiscard]] std::optional<Eigen::MatrixXd> invert_positive_definite(Eigen::MatrixXd matrix);
[[nodiscard]] bool invert_in_place(Eigen::Ref<Eigen::MatrixXd> matrix);

// Of one or more points: their mean, and their covariance about it.
[[nodiscard]] Eigen::Vector3d centroid(std::span<const Eigen::Vector3d> points);
[[nodiscard]] Eigen::Matrix3d scatter_of(std::span<const Eigen::Vector3d> points);

}  // namespace recto
