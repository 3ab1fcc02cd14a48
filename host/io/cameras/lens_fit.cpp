#include "host/io/cameras/lens_fit.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <span>

#include "host/base/stop.hpp"
#include "host/geometry/least_squares.hpp"
#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/pose.hpp"

namespace recto {
namespace {

constexpr double widest_radius = 57;  // 89 degrees from the axis.
constexpr double negligible_px = 0.01;

double series(std::span<const double> terms, double r2) {
  double sum = 1, power = 1;
  for (const double term : terms) {
    power *= r2;
    sum += term * power;
  }
  return sum;
}

struct RaySample {
  Eigen::Vector2d ray, pixel;
};

Eigen::Vector2d pixel_through(const Lens<double>& lens, const Eigen::Vector2d& ray) {
  const MappedPoint<double> pixel = to_pixel(lens, ray.x(), ray.y());
  return {pixel.x, pixel.y};
}

// The widest ray that the lens puts on the way to `edge`, which is a distorted place.
Eigen::Vector2d widest_ray_towards(const Eigen::Vector2d& edge, const Distortion& distortion) {
  const Eigen::Vector2d direction = edge.normalized();
  double radius = 0, reach = 0;
  for (double next = 1e-3; next < widest_radius; next *= 1.02) {
    const double next_reach = distortion(next * direction).dot(direction);
    if (!(next_reach > reach)) break;
    if (next_reach > edge.norm()) {
      return (radius + (next - radius) * (edge.norm() - reach) / (next_reach - reach)) * direction;
    }
    radius = next;
    reach = next_reach;
  }
  return radius * direction;
}

// Spokes to the frame's corners and edges, sampled at even angles.
class LensSamples {
 public:
  LensSamples(const Lens<double>& pinhole, const Distortion& distortion,
              const Eigen::Vector2d& size_px, double reach)
      : pinhole_(pinhole), distortion_(distortion) {
    constexpr int steps = 6;
    std::vector<Eigen::Vector2d> edges;
    double farthest = 0;
    for (int i = 0; i < steps; ++i) {
      const double along = static_cast<double>(i) / steps;
      for (const Eigen::Array2d& share :
           {Eigen::Array2d(along, 0), Eigen::Array2d(1, along), Eigen::Array2d(1 - along, 1),
            Eigen::Array2d(0, 1 - along)}) {
        const Eigen::Array2d edge_px = share * size_px.array() - 0.5;
        const Undistorted<double> edge = from_pixel(pinhole, edge_px.x(), edge_px.y());
        farthest = std::max(farthest, edges.emplace_back(edge.u, edge.v).norm());
      }
    }
    for (const Eigen::Vector2d& edge : edges) {
      const double length = std::min(edge.norm(), reach * farthest);
      ends_.push_back(widest_ray_towards(length * edge.normalized(), distortion));
      widest_ = std::max(widest_, ends_.back().norm());
    }
  }

  double widest() const { return widest_; }

  std::vector<RaySample> along_spokes(int count) const {
    std::vector<RaySample> samples;
    for (const Eigen::Vector2d& end : ends_) {
      for (int i = 1; i <= count; ++i) {
        const Eigen::Vector2d ray = std::tan(std::atan(end.norm()) * i / count) * end.normalized();
        samples.push_back({ray, pixel_through(pinhole_, distortion_(ray))});
      }
    }
    return samples;
  }

  // The terms that are not radial cancel between opposite rays.
  double mean_distorted_radius(double radius) const {
    return (distortion_({radius, 0}).x() - distortion_({-radius, 0}).x() +
            distortion_({0, radius}).y() - distortion_({0, -radius}).y()) /
           4;
  }

 private:
  const Lens<double>& pinhole_;
  const Distortion& distortion_;
  std::vector<Eigen::Vector2d> ends_;
  double widest_ = 0;
};

// The degrees of a fraction of two polynomials in the squared radius, or a fisheye's angle.
struct RadialForm {
  bool fisheye;
  int above, below;

  double variable(double radius) const { return fisheye ? std::atan(radius) : radius; }
};

Eigen::VectorXd solve_least_squares(const Eigen::MatrixXd& design, const Eigen::VectorXd& right) {
  const SingularDecomposition parts = singular_decomposition(design);
  Eigen::VectorXd solved = Eigen::VectorXd::Zero(design.cols());
  for (int i = 0; i < design.cols() && parts.values[i] > 1e-12 * parts.values[0]; ++i) {
    solved += parts.v.col(i) * parts.u.col(i).dot(right) / parts.values[i];
  }
  return solved;
}

// The terms of radii = upper * a / (1 + lower * b), a first. Multiplied out, that is linear in
// them. Each round weighs a row by its last residual (Lawson's method), which lowers the largest
// residual.
std::optional<Eigen::VectorXd> fit_fraction(const Eigen::MatrixXd& upper,
                                            const Eigen::MatrixXd& lower,
                                            const Eigen::VectorXd& radii) {
  Eigen::MatrixXd design(radii.size(), upper.cols() + lower.cols());
  design.leftCols(upper.cols()) = upper;
  design.rightCols(lower.cols()) = -(radii.asDiagonal() * lower);
  Eigen::ArrayXd weights = Eigen::ArrayXd::Ones(radii.size()), divisors = weights;
  std::optional<Eigen::VectorXd> best;
  double least_residual = INFINITY;
  for (int round = 0; round < 10; ++round) {
    const Eigen::VectorXd scales = (weights / weights.maxCoeff()).sqrt() / divisors.abs();
    if (!scales.allFinite() || !design.allFinite()) break;
    const Eigen::VectorXd terms =
        solve_least_squares(scales.asDiagonal() * design, scales.cwiseProduct(radii));
    divisors = 1 + (lower * terms.tail(lower.cols())).array();
    const Eigen::ArrayXd residuals = ((design * terms - radii).array() / divisors).abs();
    if (divisors.minCoeff() > 0 && residuals.maxCoeff() < least_residual) {
      least_residual = residuals.maxCoeff();
      best = terms;
    }
    if (round > 0) weights *= residuals;
  }
  return best;
}

std::optional<Lens<double>> fit_radial_curve(Lens<double> lens, const LensSamples& samples,
                                             const RadialForm& form) {
  constexpr int rows = 64;
  const double widest = form.variable(samples.widest());
  Eigen::MatrixXd upper(rows, 1 + form.above), lower(rows, form.below);
  Eigen::VectorXd radii(rows);
  for (int row = 0; row < rows; ++row) {
    const double radius = std::tan(std::atan(samples.widest()) * (row + 1) / rows);
    const double variable = form.variable(radius), square = std::pow(variable / widest, 2);
    radii[row] = samples.mean_distorted_radius(radius);
    for (int i = 0; i <= form.above; ++i) upper(row, i) = variable * std::pow(square, i);
    for (int i = 0; i < form.below; ++i) lower(row, i) = std::pow(square, i + 1);
  }
  const std::optional<Eigen::VectorXd> solved = fit_fraction(upper, lower, radii);
  if (!solved) return std::nullopt;
  const double scale = (*solved)[0];
  for (double* length : {&lens.fx, &lens.fy, &lens.skew}) *length *= scale;
  lens.fisheye = form.fisheye;
  const std::array terms{&lens.k1, &lens.k2, &lens.k3, &lens.k4, &lens.k5, &lens.k6};
  for (int i = 0; i < form.above + form.below; ++i) {
    *terms[i] = (*solved)[1 + i] / (i < form.above ? scale * std::pow(widest, 2 * (i + 1))
                                                   : std::pow(widest, 2 * (i + 1 - form.above)));
  }
  return with_fold_limit(lens);
}

Eigen::VectorXd residuals_px(const LensFit& fit, std::span<const RaySample> samples) {
  Eigen::VectorXd residuals(2 * samples.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Eigen::Vector3d ray = fit.fitted_from_camera * samples[i].ray.homogeneous();
    residuals.segment<2>(2 * i) = pixel_through(fit.lens, ray.hnormalized()) - samples[i].pixel;
  }
  return residuals;
}

// Frees the pinhole, the tangential terms and the camera's direction.
LensFit refined(const LensFit& start, const LensSamples& samples) {
  const auto moved = [&](const Eigen::VectorXd& change) {
    LensFit fit = start;
    Lens<double>& lens = fit.lens;
    int next = 0;
    for (double* length : {&lens.fx, &lens.fy, &lens.cx, &lens.cy, &lens.skew}) {
      *length += change[next++] * start.lens.fx;
    }
    fit.fitted_from_camera = rotation_by({change[5], change[6], 0});
    if (!lens.fisheye) {
      lens.p1 = change[7];
      lens.p2 = change[8];
    }
    return fit;
  };
  const std::vector<RaySample> sparse = samples.along_spokes(16);
  Eigen::VectorXd change = Eigen::VectorXd::Zero(start.lens.fisheye ? 7 : 9);
  // Least squares leave their largest residuals in the corners. Eighth powers then spread them out.
  for (const int extra_powers : {0, 3}) {
    const auto weighted_residuals = [&](const Eigen::VectorXd& trial) {
      Eigen::VectorXd residuals = residuals_px(moved(trial), sparse);
      for (Eigen::Index i = 0; i < residuals.size(); i += 2) {
        const double length = residuals.segment<2>(i).norm();
        for (int power = 0; power < extra_powers; ++power) residuals.segment<2>(i) *= length;
      }
      return residuals;
    };
    change = minimise_squares(weighted_residuals, change).unknowns;
  }
  return moved(change);
}

}  // namespace

Eigen::Vector2d BrownDistortion::operator()(const Eigen::Vector2d& point) const {
  const double x = point.x(), y = point.y(), r2 = point.squaredNorm();
  const Eigen::Vector2d tangential(2 * p1 * x * y + p2 * (r2 + 2 * x * x),
                                   2 * p2 * x * y + p1 * (r2 + 2 * y * y));
  return point * series(above, r2) / series(below, r2) +
         tangential * series(std::array{p3, p4}, r2) +
         r2 * Eigen::Vector2d(prism[0] + prism[1] * r2, prism[2] + prism[3] * r2);
}

Eigen::Vector2d equidistant(const Eigen::Vector2d& ray) {
  return std::atan(ray.norm()) * ray.normalized();
}

std::optional<LensFit> fit_lens(const Lens<double>& pinhole, const Distortion& distortion,
                                const Eigen::Vector2d& size_px, double reach) {
  const LensSamples samples(pinhole, distortion, size_px, reach);
  const double widest_r2 = std::pow(samples.widest(), 2);
  if (widest_r2 == 0) return std::nullopt;
  std::vector<Lens<double>> curves;
  for (const RadialForm form :
       {RadialForm{false, 3, 0}, {false, 3, 1}, {false, 3, 2}, {false, 3, 3}, {true, 4, 0}}) {
    const std::optional<Lens<double>> curve = fit_radial_curve(pinhole, samples, form);
    // A fraction can have a pole between the samples, where the image would be cut off.
    if (curve && curve->max_r2 > 0.9 * widest_r2) curves.push_back(*curve);
  }
  const std::vector<RaySample> dense = samples.along_spokes(100);
  std::optional<LensFit> best;
  // The simplest curve comes first, and the slow refinement last.
  for (std::size_t i = 0; i < 2 * curves.size() && !(best && best->worst_px < negligible_px); ++i) {
    throw_if_stopped();
    LensFit fit{.lens = curves[i % curves.size()], .reach = reach};
    if (i >= curves.size()) fit = refined(fit, samples);
    const Eigen::VectorXd residuals = residuals_px(fit, dense);
    fit.worst_px = residuals.reshaped(2, dense.size()).colwise().norm().maxCoeff();
    if (residuals.allFinite() && (!best || fit.worst_px < best->worst_px)) best = fit;
  }
  if (best && reach < 1) best->lens.max_r2 = std::min(best->lens.max_r2, widest_r2);
  return best;
}

}  // namespace recto
