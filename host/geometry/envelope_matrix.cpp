#include "host/geometry/envelope_matrix.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "host/base/stop.hpp"

namespace recto {
namespace {

double dot_between(const double* a, const double* b, int first, int end) {
  return Eigen::VectorXd::Map(a + first, end - first)
      .dot(Eigen::VectorXd::Map(b + first, end - first));
}

void add_between(double* sums, double factor, const double* values, int first, int end) {
  Eigen::VectorXd::Map(sums + first, end - first) +=
      factor * Eigen::VectorXd::Map(values + first, end - first);
}

}  // namespace

EnvelopeMatrix::EnvelopeMatrix(const std::vector<int>& first_columns) {
  rows_.reserve(first_columns.size());
  std::size_t count = 0;
  for (const int first : first_columns) {
    rows_.push_back({count - first, first});
    count += rows_.size() - first;
  }
  values_.resize(count);
}

void EnvelopeMatrix::add(const EnvelopeMatrix& other) {
  for (std::size_t i = 0; i < values_.size(); ++i) values_[i] += other.values_[i];
}

// The diagonal holds its reciprocals.
bool EnvelopeMatrix::factor() {
  for (int i = 0; i < size(); ++i) {
    throw_if_stopped();
    double* own = row(i);
    const int first = rows_[i].first;
    for (int j = first; j < i; ++j)
      own[j] = (own[j] - dot_between(own, row(j), std::max(first, rows_[j].first), j)) * row(j)[j];
    const double square = own[i] - dot_between(own, own, first, i);
    if (!(square > 0 && std::isfinite(square))) return false;
    own[i] = 1 / std::sqrt(square);
  }
  return true;
}

void EnvelopeMatrix::solve(double* right) const {
  for (int i = 0; i < size(); ++i)
    right[i] = (right[i] - dot_between(row(i), right, rows_[i].first, i)) * row(i)[i];
  for (int i = size() - 1; i >= 0; --i) {
    right[i] *= row(i)[i];
    add_between(right, -right[i], row(i), rows_[i].first, i);
  }
}

// From the last column back: each follows from the factor's, and from the inverse beyond it.
void EnvelopeMatrix::invert() {
  std::vector<double> of_factor(rows_.size()), product(rows_.size());
  std::vector<int> reaching;  // The rows that have an entry in the column.
  for (int j = size() - 1; j >= 0; --j) {
    throw_if_stopped();
    const double reciprocal = row(j)[j];
    std::erase_if(reaching, [&](int i) { return rows_[i].first > j; });
    for (const int i : reaching) of_factor[i] = row(i)[j] * reciprocal, product[i] = 0;
    for (const int i : reaching) {
      product[i] += dot_between(row(i), of_factor.data(), j + 1, i + 1);
      add_between(product.data(), of_factor[i], row(i), j + 1, i);
    }
    row(j)[j] = reciprocal * reciprocal;
    for (const int i : reaching) {
      row(i)[j] = -product[i];
      row(j)[j] += product[i] * of_factor[i];
      of_factor[i] = 0;
    }
    reaching.push_back(j);
  }
}

}  // namespace recto
