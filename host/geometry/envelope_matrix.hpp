// A symmetric matrix of which each row is stored from its first entry up to the diagonal.
// Cholesky's factor fills no more than that, so a long strip of photos costs time in proportion to
// its length.
#pragma once

#include <cstddef>
#include <vector>

namespace recto {

class EnvelopeMatrix {
 public:
  EnvelopeMatrix() = default;
  // Of zeros, with the first column of each row.
  explicit EnvelopeMatrix(const std::vector<int>& first_columns);

  int size() const { return int(rows_.size()); }
  std::size_t entries() const { return values_.size(); }

  // To be indexed by a column within the envelope.
  double* row(int index) { return values_.data() + rows_[index].origin; }
  const double* row(int index) const { return values_.data() + rows_[index].origin; }
  double operator()(int i, int j) const { return i < j ? row(j)[i] : row(i)[j]; }

  // The other has the same envelope.
  void add(const EnvelopeMatrix& other);

  // Its entries stay where they are.
  void drop_last_row() { rows_.pop_back(); }

  // Becomes its Cholesky factor. False unless it is positive definite.
  [[nodiscard]] bool factor();

  // These two are for the factor.
  void solve(double* right) const;
  // Becomes the part of the matrix's inverse that lies within the envelope (Takahashi, 1973).
  void invert();

 private:
  struct Row {
    std::size_t origin;
    int first;
  };
  std::vector<Row> rows_;
  std::vector<double> values_;
};

}  // namespace recto
