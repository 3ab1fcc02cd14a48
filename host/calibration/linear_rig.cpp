#include "host/calibration/linear_rig.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/calibration/adjustment.hpp"
#include "host/geometry/linear_algebra.hpp"

namespace recto::calibration {
namespace {

// So much of a fold stays in, so that what it alone fixes, such as a camera's only tie, is held.
constexpr double kept_share = 1e-5;
constexpr double loose_lag_frames = 100;

int fold_count(int bodies, int unknowns, bool has_clocks) {
  constexpr int unknowns_of_large_rig = 200;
  return std::clamp(bodies, 1, unknowns > unknowns_of_large_rig ? 6 : has_clocks ? 12 : 32);
}

// Neighbouring frames of a video share their errors, so they are left out together.
int count_runs(std::span<const Placement> placements) {
  constexpr int frames_in_run = 5, least_runs = 8;
  const int count = int(placements.size());
  const auto moving = std::ranges::count_if(placements, [](const Placement& placement) {
    return !placement.dots[0].px_per_frame.isZero(0);
  });
  return 2 * moving > count ? std::max(count / frames_in_run, std::min(count, least_runs)) : count;
}

int fold_of(int index, int count, int runs, int folds) {
  return int(std::int64_t{index} * runs / count) % folds;
}

EnvelopeMatrix dense_zeros(int size) { return EnvelopeMatrix(std::vector<int>(size)); }

// Turns the sums into their factor, and returns the step.
std::optional<Eigen::VectorXd> solve_sums(EnvelopeMatrix& sums, const LinearRig::Held& held) {
  const int size = sums.size() - 1;
  Eigen::VectorXd step = -Eigen::VectorXd::Map(sums.row(size), size);
  for (const auto& [column, value] : held) {
    for (int other = 0; other < size; ++other) {
      double& entry = sums.row(std::max(column, other))[std::min(column, other)];
      step[other] -= entry * value;
      entry = other == column;
    }
  }
  for (const auto& [column, value] : held) step[column] = value;
  sums.drop_last_row();
  if (!sums.factor()) return std::nullopt;
  sums.solve(step.data());
  return step;
}

double squared_error_at(const EnvelopeMatrix& sums, Eigen::VectorXd step) {
  step.conservativeResize(sums.size());
  step[sums.size() - 1] = 1;
  double sum = 0;
  for (int i = 0; i < sums.size(); ++i) {
    const double* row = sums.row(i);
    sum += step[i] * (2 * Eigen::VectorXd::Map(row, i).dot(step.head(i)) + row[i] * step[i]);
  }
  return sum;
}

// Each fold's step from their mean, scaled so that their outer products add up to the covariance.
std::vector<Eigen::VectorXd> jackknife_deviations(std::vector<Eigen::VectorXd> steps) {
  const double count = double(steps.size());
  Eigen::VectorXd mean = Eigen::VectorXd::Zero(steps[0].size());
  for (const Eigen::VectorXd& step : steps) mean += step / count;
  for (Eigen::VectorXd& step : steps) step = std::sqrt((count - 1) / count) * (step - mean);
  return steps;
}

}  // namespace

// One dot's two equations.
struct LinearRig::Row {
  static constexpr int most_columns = lens_term_count + 6 + 2 + 1;
  int count = 0;
  std::array<int, most_columns> columns{};  // The residual's is the last.
  Eigen::Matrix<double, 2, most_columns> by_columns;
  Eigen::Matrix<double, 2, 6> by_body;
  double robust_weight = 1;
};

LinearRig::LinearRig(const Target& target, const RigFit& fit, std::span<const double> moments)
    : fit_(fit),
      block_(block_of(target, fit, soft_limit_of(target, fit))),
      model_(block_),
      camera_columns_(model_.has_free_bodies() ? model_.shared_size() : model_.size()),
      size_(camera_columns_ + (moments.empty() ? 0 : 2 * int(fit.cameras.size()))) {
  const int placements = int(fit.placements.size()), points = int(fit.points.size());
  constexpr int most_runs_in_fold = 3;
  const int runs = count_runs(fit.placements);
  const int folds = fold_count(std::max(runs, points), size_, !moments.empty());
  const int most_runs = folds * (moments.empty() ? most_runs_in_fold : 1);
  for (int index = 0, first = 0; index < placements + points; ++index) {
    if (index < placements) {
      bodies_.push_back({&fit.placements[index].dots, first,
                         fold_of(index, placements, std::min(runs, most_runs), folds),
                         moments.empty() ? NAN : moments[index]});
    } else {
      bodies_.push_back(
          {&fit.points[index - placements].dots, first,
           folds - 1 - fold_of(index - placements, points, std::min(points, most_runs), folds),
           NAN});
    }
    first += int(bodies_.back().dots->size());
  }
  total_ = dense_zeros(size_ + 1);
  folds_.assign(folds, total_);
  for_each_in_parallel(folds, [&](int fold) {
    for (const Body& body : bodies_) {
      if (body.fold == fold) add_body(body, folds_[fold]);
    }
  });
  for (const EnvelopeMatrix& fold : folds_) total_.add(fold);
  for (int column = 0; column < size_; ++column) {
    const bool is_clock = column >= camera_columns_;
    const double weight =
        is_clock ? fit.noise_px / loose_lag_frames : model_.prior_weights()[column];
    total_.row(column)[column] += weight * weight;
    if (!is_clock) total_.row(size_)[column] -= weight * weight * model_.prior_means()[column];
  }
}

bool LinearRig::linearise(const Body& body, int dot, Row& row) const {
  const BlockObservation& observation = block_.observations[body.first_observation + dot];
  LinearObservation at;
  if (!model_.evaluate(observation, true, at)) return false;
  const auto add = [&](int column, const Eigen::Vector2d& by_column) {
    row.columns[row.count] = column, row.by_columns.col(row.count++) = by_column;
  };
  const auto [lens, camera, own] = model_.of(observation);
  row.count = 0;
  for (const Unknowns* part : {lens, camera}) {
    for (int i = 0; i < part->count; ++i) add(part->first + i, at.jacobian.col(row.count));
  }
  row.by_body.setZero();
  for (int i = 0; i < own->count; ++i) row.by_body.col(i) = at.jacobian.col(row.count + i);
  if (!std::isnan(body.moment)) {
    const Eigen::Vector2d& velocity = (*body.dots)[dot].px_per_frame;
    add(offset_column(observation.camera), velocity);
    add(drift_column(observation.camera), body.moment * velocity);
  }
  add(size_, at.residual);
  row.robust_weight = 1 / (1 + at.residual.squaredNorm() / std::pow(*block_.soft_limit_px, 2));
  return true;
}

void LinearRig::add_body(const Body& body, EnvelopeMatrix& sums) const {
  using Coupling = Eigen::Vector<double, 6>;
  throw_if_stopped();
  std::vector<Row> rows;
  Eigen::Matrix<double, 6, 6> own = Eigen::Matrix<double, 6, 6>::Zero();
  for (int dot = 0; dot < std::ssize(*body.dots); ++dot) {
    Row row;
    if (!linearise(body, dot, row)) continue;
    own += row.robust_weight * row.by_body.transpose().lazyProduct(row.by_body);
    rows.push_back(row);
  }
  const Unknowns& part = *model_.of(block_.observations[body.first_observation])[2];
  for (int i = 0; i < 6; ++i)
    own(i, i) += i < part.count ? std::pow(model_.prior_weights()[part.first + i], 2) : 1;
  if (!invert_in_place(own)) return;

  std::vector<Coupling> couplings(size_ + 1, Coupling::Zero());
  std::vector<int> coupled;
  for (const Row& row : rows) {
    for (int i = 0; i < row.count; ++i) {
      const Eigen::Vector2d weighted = row.robust_weight * row.by_columns.col(i);
      const int column = row.columns[i];
      for (int j = 0; j <= i; ++j) {
        sums.row(std::max(column, row.columns[j]))[std::min(column, row.columns[j])] +=
            weighted.dot(row.by_columns.col(j));
      }
      couplings[column] += row.by_body.transpose().lazyProduct(weighted);
    }
  }
  for (int column = 0; column <= size_; ++column) {
    if (couplings[column].isZero(0)) continue;
    coupled.push_back(column);
    const Coupling follower = own.lazyProduct(couplings[column]);
    double* row = sums.row(column);
    for (const int other : coupled) row[other] -= couplings[other].dot(follower);
  }
}

std::optional<int> LinearRig::lens_column(int camera, int term) const {
  const Unknowns& lens = model_.of_lens(camera);
  for (int i = 0; i < lens.count; ++i) {
    if (lens.index[i] == term) return lens.first + i;
  }
  return std::nullopt;
}

std::optional<LinearRig::Solution> LinearRig::solve(const Held& held, bool leaves_out) const {
  Solution solution{.factor = total_, .noise_px = fit_.noise_px};
  const std::optional<Eigen::VectorXd> step = solve_sums(solution.factor, held);
  if (!step) return std::nullopt;
  solution.step = *step;
  const int folds = leaves_out ? int(folds_.size()) : 0;
  solution.fold_steps.resize(folds), solution.fold_errors_px2.resize(folds);
  for_each_in_parallel(folds, [&](int fold) {
    throw_if_stopped();
    EnvelopeMatrix rest = total_;
    for (int i = 0; i <= size_; ++i) {
      Eigen::VectorXd::Map(rest.row(i), i + 1) -=
          (1 - kept_share) * Eigen::VectorXd::Map(folds_[fold].row(i), i + 1);
    }
    solution.fold_steps[fold] = solve_sums(rest, held).value_or(*step);
    solution.fold_errors_px2[fold] = squared_error_at(folds_[fold], solution.fold_steps[fold]);
  });
  return solution;
}

double LinearRig::Solution::sigma(int column) const {
  Eigen::VectorXd cofactors = Eigen::VectorXd::Unit(step.size(), column);
  factor.solve(cofactors.data());
  return noise_px * std::sqrt(cofactors[column]);
}

double LinearRig::Solution::cautious_sigma(int column) const {
  double variance = 0;
  for (const Eigen::VectorXd& deviation : jackknife_deviations(fold_steps))
    variance += deviation[column] * deviation[column];
  return std::max(sigma(column), std::sqrt(variance));
}

std::vector<int> LinearRig::covariance_places() const {
  const int count = int(fit_.cameras.size());
  std::vector<int> places(camera_columns_);
  for (int camera = 0; camera < count; ++camera) {
    const Unknowns &lens = model_.of_lens(camera), &pose = model_.of_camera(camera);
    const int first_of_pose = lens_term_count * count + PoseStep::SizeAtCompileTime * camera;
    for (int i = 0; i < lens.count; ++i)
      places[lens.first + i] = lens_term_count * camera + lens.index[i];
    for (int i = 0; i < pose.count; ++i) places[pose.first + i] = first_of_pose + pose.index[i];
  }
  return places;
}

Eigen::MatrixXd LinearRig::covariance(const Solution& solution) const {
  const auto size = std::ssize(fit_.cameras) * (lens_term_count + PoseStep::SizeAtCompileTime);
  const std::vector<int> places = covariance_places();
  EnvelopeMatrix cofactor = solution.factor;
  cofactor.invert();
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(size, size);
  for (int i = 0; i < camera_columns_; ++i) {
    for (int j = 0; j < camera_columns_; ++j)
      result(places[j], places[i]) = fit_.noise_px * fit_.noise_px * cofactor(i, j);
  }
  return result;
}

Eigen::MatrixXd LinearRig::jackknife_covariance(const Solution& solution) const {
  const auto size = std::ssize(fit_.cameras) * (lens_term_count + PoseStep::SizeAtCompileTime);
  const std::vector<int> places = covariance_places();
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(size, size);
  for (const Eigen::VectorXd& deviation : jackknife_deviations(solution.fold_steps)) {
    for (int i = 0; i < camera_columns_; ++i) {
      for (int j = 0; j < camera_columns_; ++j)
        result(places[j], places[i]) += deviation[i] * deviation[j];
    }
  }
  return result;
}

RigFit LinearRig::as_left_out(const Solution& solution) const {
  RigFit moved = fit_;
  for (std::size_t index = 0; index < bodies_.size(); ++index) {
    const Body& body = bodies_[index];
    std::vector<Dot>& dots = index < moved.placements.size()
                                 ? moved.placements[index].dots
                                 : moved.points[index - moved.placements.size()].dots;
    const Eigen::VectorXd step = solution.fold_steps[body.fold] - solution.step;
    const double weight = block_.observations[body.first_observation].weight;
    for (int dot = 0; dot < std::ssize(dots); ++dot) {
      Row row;
      if (!linearise(body, dot, row)) continue;
      for (int i = 0; i + 1 < row.count; ++i)
        dots[dot].px -= row.by_columns.col(i) * step[row.columns[i]] / weight;
    }
  }
  return moved;
}

}  // namespace recto::calibration
