#include "host/geometry/linear_algebra.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

namespace recto {
namespace {

// OpenCV's matrices are by rows, so it sees the transpose.
cv::Mat transposed_view(Eigen::MatrixXd& matrix) {
  return {int(matrix.cols()), int(matrix.rows()), CV_64F, matrix.data()};
}

Eigen::MatrixXd transposed_copy(const cv::Mat& matrix) {
  return Eigen::MatrixXd::Map(matrix.ptr<double>(), matrix.cols, matrix.rows);
}

// Leaves L in the lower triangle, with the reciprocals on its diagonal. An archive's fits factor
// millions of matrices of eight rows, on which a library's set-up would take longer than this.
bool cholesky(Eigen::Ref<Eigen::MatrixXd>& matrix) {
  const Eigen::Index size = matrix.rows();
  for (Eigen::Index j = 0; j < size; ++j) {
    double* column = &matrix(0, j);
    for (Eigen::Index k = 0; k < j; ++k) {
      const double *earlier = &matrix(0, k), factor = earlier[j];
      for (Eigen::Index i = j; i < size; ++i) column[i] -= factor * earlier[i];
    }
    if (!(column[j] > 0 && std::isfinite(column[j]))) return false;
    column[j] = 1 / std::sqrt(column[j]);
    for (Eigen::Index i = j + 1; i < size; ++i) column[i] *= column[j];
  }
  return true;
}

// Solves L * L' * x = right in place, for the rows from `first` on, above which `right` is zero.
void substitute(const Eigen::Ref<Eigen::MatrixXd>& factor, Eigen::Index first, double* right) {
  const Eigen::Index size = factor.rows();
  for (Eigen::Index j = first; j < size; ++j) {
    const double solved = right[j] *= factor(j, j);
    for (Eigen::Index i = j + 1; i < size; ++i) right[i] -= solved * factor(i, j);
  }
  for (Eigen::Index j = size - 1; j >= first; --j) {
    double rest = right[j];
    for (Eigen::Index i = j + 1; i < size; ++i) rest -= factor(i, j) * right[i];
    right[j] = rest * factor(j, j);
  }
}

}  // namespace

SingularDecomposition singular_decomposition(const Eigen::MatrixXd& matrix) {
  const Eigen::Index rows = matrix.rows(), columns = matrix.cols(), rank = std::min(rows, columns);
  if (!matrix.allFinite()) {
    return {Eigen::MatrixXd::Constant(rows, rank, NAN), Eigen::VectorXd::Constant(rank, NAN),
            Eigen::MatrixXd::Constant(columns, columns, NAN)};
  }
  Eigen::MatrixXd copy = matrix;
  cv::Mat values, v, u_transposed;
  cv::SVD::compute(transposed_view(copy), values, v, u_transposed,
                   rows < columns ? cv::SVD::FULL_UV : 0);
  return {transposed_copy(u_transposed), Eigen::VectorXd::Map(values.ptr<double>(), rank),
          transposed_copy(v).transpose()};
}

Eigen::VectorXd null_vector(const Eigen::MatrixXd& matrix) {
  return singular_decomposition(matrix).v.col(matrix.cols() - 1);
}

SymmetricEigen symmetric_eigen(const Eigen::MatrixXd& matrix) {
  const Eigen::Index size = matrix.rows();
  SymmetricEigen eigen{Eigen::VectorXd::Constant(size, NAN), matrix * NAN};
  Eigen::MatrixXd copy = matrix;
  cv::Mat values, vectors;
  if (!matrix.allFinite() || !cv::eigen(transposed_view(copy), values, vectors)) return eigen;
  for (int i = 0; i < size; ++i) {
    eigen.values[size - 1 - i] = values.at<double>(i);
    std::copy_n(vectors.ptr<double>(i), size, &eigen.vectors(0, size - 1 - i));
  }
  return eigen;
}

Eigen::MatrixXd normal_matrix(const Eigen::MatrixXd& design) {
  return design.transpose().lazyProduct(design);
}

std::optional<Eigen::MatrixXd> solve_positive_definite(Eigen::MatrixXd matrix,
                                                       Eigen::MatrixXd right) {
  Eigen::Ref<Eigen::MatrixXd> factor = matrix;
  if (!cholesky(factor)) return std::nullopt;
  for (Eigen::Index i = 0; i < right.cols(); ++i) substitute(factor, 0, right.col(i).data());
  if (!right.allFinite()) return std::nullopt;
  return right;
}

bool invert_in_place(Eigen::Ref<Eigen::MatrixXd> matrix) {
  if (!cholesky(matrix)) return false;
  // Each column of the inverse needs the factor only from its own column on, so it can replace it.
  const Eigen::Index size = matrix.rows();
  cv::AutoBuffer<double, 16> column(size);
  for (Eigen::Index j = 0; j < size; ++j) {
    std::fill_n(column.data(), size, 0);
    column[j] = 1;
    substitute(matrix, j, column.data());
    for (Eigen::Index i = j; i < size; ++i) matrix(i, j) = matrix(j, i) = column[i];
    if (!std::isfinite(column[j])) return false;
  }
  return true;
}

std::optional<Eigen::MatrixXd> invert_positive_definite(Eigen::MatrixXd matrix) {
  if (!invert_in_place(matrix)) return std::nullopt;
  return matrix;
}

Eigen::Vector3d centroid(std::span<const Eigen::Vector3d> points) {
  // Differences come first, so that map coordinates lose no digits in the sum.
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3d& point : points) sum += point - points[0];
  return points[0] + sum / double(points.size());
}

Eigen::Matrix3d scatter_of(std::span<const Eigen::Vector3d> points) {
  const Eigen::Vector3d middle = centroid(points);
  Eigen::Matrix3d sum = Eigen::Matrix3d::Zero();
  for (const Eigen::Vector3d& point : points)
    sum += (point - middle) * (point - middle).transpose();
  return sum / double(points.size());
}

}  // namespace recto
