#include "host/radiometry/patch_shift.hpp"

#include <cmath>

namespace recto {
namespace {

constexpr int peak_radius_px = 3;

// Element k is the sum of `count` values, from value k on and `step` apart. Sums of 1, 2, 4 and so
// on make it up.
[[gnu::flatten]] Eigen::ArrayXf running_sums(Eigen::ArrayXf values, Eigen::Index count,
                                             Eigen::Index step) {
  Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(values.size() - (count - 1) * step);
  for (Eigen::Index width = 1, done = 0; done < count; width *= 2) {
    if ((count & width) != 0) {
      sums += values.segment(done * step, sums.size());
      done += width;
    }
    const Eigen::Index size = values.size() - width * step;
    if (done < count) values = (values.head(size) + values.tail(size)).eval();
  }
  return sums;
}

// The sum over a patch at each of its places in the window.
Eigen::ArrayXXf sums_under(const Eigen::ArrayXXf& patch, const Eigen::ArrayXXf& window) {
  const Eigen::ArrayXf sums = running_sums(
      running_sums(Eigen::ArrayXf::Map(window.data(), window.size()), patch.cols(), window.rows()),
      patch.rows(), 1);
  return Eigen::ArrayXXf::Map(sums.data(), window.rows() - patch.rows() + 1,
                              window.cols() - patch.cols() + 1, Eigen::OuterStride(window.rows()));
}

// The sum of the products with a patch at each of its places. The sums of a strip of rows stay in
// registers until they are complete.
[[gnu::flatten]] Eigen::ArrayXXf products_with(const Eigen::ArrayXXf& patch,
                                               const Eigen::ArrayXXf& window) {
  constexpr int strip = 24;
  const Eigen::Index rows = window.rows() - patch.rows() + 1;
  Eigen::ArrayXXf padded = Eigen::ArrayXXf::Zero(window.rows() + strip, window.cols());
  padded.topRows(window.rows()) = window;
  Eigen::ArrayXXf products(rows + strip, window.cols() - patch.cols() + 1);
  for (int column = 0; column < products.cols(); ++column) {
    for (int row = 0; row < rows; row += strip) {
      Eigen::Array<float, strip, 1> sums = Eigen::Array<float, strip, 1>::Zero();
      for (int j = 0; j < patch.cols(); ++j) {
        for (int i = 0; i < patch.rows(); ++i)
          sums += patch(i, j) * padded.col(column + j).segment<strip>(row + i);
      }
      products.col(column).segment<strip>(row) = sums;
    }
  }
  return products.topRows(rows);
}

// Normalised, and -1 where the patch meets what is unknown.
Eigen::ArrayXXf correlations(const Eigen::ArrayXXf& patch, const Eigen::ArrayXXf& window) {
  constexpr float least_norm = 1e-4F;
  Eigen::ArrayXXf standard = patch - patch.mean();
  standard /= standard.matrix().norm() + least_norm;
  const Eigen::ArrayXXf centred = window - window.mean();
  const Eigen::ArrayXXf squares = sums_under(patch, centred.square()) -
                                  sums_under(patch, centred).square() / float(patch.size());
  return (sums_under(patch, (window < 0).cast<float>()) > 0)
      .select(-1, products_with(standard, centred) / squares.max(least_norm).sqrt());
}

float parabola_peak(float before, float at, float after) {
  return 0.5F * (before - after) / (before - 2 * at + after - 1e-9F);
}

}  // namespace

PatchShift patch_shift(const Eigen::ArrayXXf& patch, const Eigen::ArrayXXf& window) {
  const Eigen::ArrayXXf scores = correlations(patch, window);
  const int last_row = int(scores.rows()) - 1, last_column = int(scores.cols()) - 1;
  int i = 0, j = 0;
  PatchShift found{.correlation = scores.maxCoeff(&i, &j)};
  found.correlation_in_place = scores.block<3, 3>(last_row / 2 - 1, last_column / 2 - 1).maxCoeff();
  if (i == 0 || i == last_row || scores(i - 1, j) == -1 || scores(i + 1, j) == -1) return found;
  found.px << float(2 * i - last_row) / 2, float(2 * j - last_column) / 2;
  found.px.x() += parabola_peak(scores(i - 1, j), found.correlation, scores(i + 1, j));
  const bool is_inside =
      j > 0 && j < last_column && scores.row(i).segment(j - 1, 3).minCoeff() > -1;
  if (is_inside) found.px.y() += parabola_peak(scores(i, j - 1), scores(i, j), scores(i, j + 1));
  found.lead = is_inside ? 2 : 0;
  found.lead_along = 2;
  for (int column = 0; column <= last_column; ++column) {
    for (int row = 0; row <= last_row; ++row) {
      const float lead = found.correlation - scores(row, column);
      const int along = row - i, across = column - j;
      if (along * along + across * across <= peak_radius_px * peak_radius_px) continue;
      found.lead = std::min(found.lead, lead);
      if (std::abs(along) > peak_radius_px) found.lead_along = std::min(found.lead_along, lead);
    }
  }
  return found;
}

}  // namespace recto
