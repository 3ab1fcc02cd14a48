#include "host/geometry/line_lens.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "host/geometry/least_squares.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/reliability.hpp"
#include "kernels/shared/lens.hpp"

namespace recto {
namespace {

// With one spare mark, a bow could as well be a slip.
constexpr int least_line_redundancy = 2;
constexpr double shown_sigmas = 3;
constexpr double finest_tape = 2e-4;  // Of a length.
constexpr double least_length_redundancy = 0.005;

Eigen::Vector2d usual_terms() { return {usual_k1, usual_k2}; }

Lens<double> radial_lens(const Eigen::Vector2d& terms, double diagonal) {
  return {.fx = diagonal / 2, .fy = diagonal / 2, .k1 = terms[0], .k2 = terms[1]};
}

Eigen::Vector2d undistorted_point(const Lens<double>& lens, const Eigen::Vector2d& point) {
  const Undistorted<double> ideal = from_pixel(lens, point.x(), point.y());
  return ideal.converged ? Eigen::Vector2d(lens.fx * ideal.u, lens.fx * ideal.v)
                         : Eigen::Vector2d(NAN, NAN);
}

// In the photo as it was taken, or a lens that shrinks everything would seem to fit better.
Eigen::VectorXd misfits_in_photo(const LineEvidence& evidence, const Eigen::Vector2d& terms,
                                 Eigen::Index count) {
  const Lens<double> lens = radial_lens(terms, evidence.diagonal);
  const LineEvidence ideal = undistorted(evidence, terms);
  Eigen::VectorXd distances = Eigen::VectorXd::Constant(count, NAN);
  Eigen::Index row = 0;
  for (const LineMisfit& misfit : line_misfits(ideal)) {
    const Eigen::Vector2d at = ideal.points[misfit.point] / lens.fx;
    const MappedPoint<double> px = to_pixel(lens, at.x(), at.y());
    const Eigen::Matrix2d jacobian{{px.x_by_u, px.x_by_v}, {px.y_by_u, px.y_by_v}};
    distances[row++] = misfit.distance * (jacobian * misfit.normal).norm() / lens.fx;
  }
  return distances;
}

std::vector<int> most_crooked_line(const LineEvidence& evidence, const Eigen::VectorXd& misfits) {
  std::vector<int> worst;
  double largest = 0;
  Eigen::Index row = 0;
  for (const auto* lines : {&evidence.horizontal, &evidence.vertical}) {
    for (const std::vector<int>& line : *lines) {
      const double norm = misfits.segment(row, std::ssize(line)).norm();
      row += std::ssize(line);
      if (norm > largest) std::tie(worst, largest) = std::pair(line, norm);
    }
  }
  return worst;
}

// One column for each place. Not numbers where the evidence gives no plane.
Eigen::Matrix2Xd places_on_plane(const LineEvidence& evidence, const Eigen::Vector2d& terms,
                                 std::span<const Eigen::Vector2d> places) {
  Eigen::Matrix2Xd on_plane = Eigen::Matrix2Xd::Constant(2, std::ssize(places), NAN);
  const LineEvidence ideal = undistorted(evidence, terms);
  const std::optional<LineRectification> solved = solve_lines(ideal);
  if (!solved) return on_plane;
  const Lens<double> lens = radial_lens(terms, evidence.diagonal);
  for (int i = 0; i < on_plane.cols(); ++i) {
    on_plane.col(i) =
        (solved->plane_from_photo * undistorted_point(lens, places[i]).homogeneous()).hnormalized();
  }
  const Eigen::Vector2d middle = on_plane.rowwise().mean();
  return on_plane.colwise() - middle;
}

// How far the tape may be off, as a share of a length, and whether the lengths test each other.
std::pair<double, bool> test_lengths(const LineEvidence& evidence) {
  const std::optional<LineRectification> solved = solve_lines(evidence);
  const auto count = std::ssize(evidence.distances);
  if (!solved || count < 2) return {finest_tape, false};
  // A relative change of each length by those of the plane's width and height.
  Eigen::MatrixXd jacobian(count, 2);
  double squares = 0;
  for (int i = 0; i < count; ++i) {
    const auto [from, to, length] = evidence.distances[i];
    const Eigen::Vector2d run =
        (solved->plane_from_photo * evidence.points[to].homogeneous()).hnormalized() -
        (solved->plane_from_photo * evidence.points[from].homogeneous()).hnormalized();
    jacobian.row(i) = run.normalized().cwiseAbs2();
    squares += std::pow(solved->distance_residuals[i] / length, 2);
  }
  const double redundancy =
      1 - singular_decomposition(jacobian).u.rowwise().squaredNorm().maxCoeff();
  const bool are_checked = solved->proportions == LineRectification::Proportions::distances &&
                           redundancy > least_length_redundancy;
  // A third of the slip that would explain the residuals, in the length that is tested least.
  const double growth = are_checked ? std::max(1.0, 1 / (3 * std::sqrt(redundancy))) : 1;
  const double rms = std::sqrt(squares / std::max<std::ptrdiff_t>(1, count - 2));
  return {std::max(finest_tape, growth * rms), are_checked};
}

}  // namespace

LineEvidence undistorted(LineEvidence evidence, const Eigen::Vector2d& terms) {
  const Lens<double> lens = radial_lens(terms, evidence.diagonal);
  for (Eigen::Vector2d& point : evidence.points) point = undistorted_point(lens, point);
  return evidence;
}

LineLens lens_from_lines(const LineEvidence& evidence, double usual_noise, bool unknown) {
  LineLens lens{.noise = usual_noise};
  if (unknown) lens.doubt = usual_terms().cwiseAbs2().asDiagonal();
  const Eigen::Index count = std::ssize(line_misfits(evidence));
  if (count == 0) return lens;
  lens.redundancy =
      int(count - std::ssize(evidence.horizontal) - std::ssize(evidence.vertical) - 4);
  Eigen::VectorXd misfits = misfits_in_photo(evidence, lens.terms, count);
  const double before = misfits.squaredNorm();
  lens.rms_before = std::sqrt(before / count);
  lens.noise = pooled_noise_px(before, lens.redundancy, usual_noise);

  if (unknown && lens.redundancy > 0) {
    SmallFit fit{Eigen::Vector2d::Zero()};
    double noise = usual_noise;
    for (int round = 0; round < 2; ++round) {
      const auto residuals_of = [&, prior_weight = noise](const Eigen::VectorXd& terms) {
        Eigen::VectorXd residuals(count + 2);
        residuals << misfits_in_photo(evidence, terms, count),
            prior_weight * terms.cwiseQuotient(usual_terms());
        return residuals;
      };
      fit = minimise_squares(residuals_of, fit.unknowns);
      noise = pooled_noise_px(fit.residuals.head(count).squaredNorm(), lens.redundancy - 1,
                              usual_noise);
    }
    const Eigen::Vector2d found = fit.unknowns;
    if (fit.cofactor) lens.doubt = noise * noise * *fit.cofactor;
    if (lens.redundancy >= least_line_redundancy &&
        before - fit.cost() > std::pow(shown_sigmas * noise, 2)) {
      lens.terms = found;
      lens.noise = noise;
      misfits = fit.residuals.head(count);
    } else {
      lens.doubt += found * found.transpose();
    }
  }
  lens.rms = misfits.norm() / std::sqrt(count);
  lens.crooked = most_crooked_line(evidence, misfits);
  return lens;
}

LineErrors propagate_line_errors(const LineEvidence& evidence, const LineLens& lens,
                                 std::span<const Eigen::Vector2d> places) {
  const Eigen::Matrix2Xd found = places_on_plane(evidence, lens.terms, places);
  const auto lens_variances = [&](const Eigen::Matrix2d& covariance) {
    constexpr double nudge = 0.01;  // A whole deviation could fold the photo's corners.
    const SymmetricEigen axes = symmetric_eigen(covariance);
    Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(found.cols());
    for (int i = 0; i < 2; ++i) {
      const Eigen::Vector2d step =
          nudge * std::sqrt(std::max(0.0, axes.values[i])) * axes.vectors.col(i);
      sum += ((places_on_plane(evidence, lens.terms + step, places) - found) / nudge)
                 .colwise()
                 .squaredNorm();
    }
    return sum;
  };
  const auto [tape_share, lengths_are_checked] = test_lengths(undistorted(evidence, lens.terms));
  double squares = tape_share * tape_share * found.squaredNorm();
  LineEvidence moved = evidence;
  for (Eigen::Vector2d& point : moved.points) {
    for (double& coordinate : point) {
      coordinate += lens.noise;
      squares += (places_on_plane(moved, lens.terms, places) - found).squaredNorm();
      coordinate -= lens.noise;
    }
  }
  const Eigen::RowVectorXd of_lens = lens_variances(lens.doubt);
  return {
      .rms = std::sqrt(squares / found.cols() + of_lens.mean()),
      .lens_rms = std::sqrt(of_lens.mean()),
      .lens_largest = std::sqrt(of_lens.maxCoeff()),
      .usual_lens_rms = std::sqrt(lens_variances(usual_terms().cwiseAbs2().asDiagonal()).mean()),
      .lengths_are_checked = lengths_are_checked};
}

}  // namespace recto
