// An adjusted rig to first order, with its frames and background points dealt into folds. It tells
// what the cameras would be without each fold, and so how well they predict dots that had no part
// in them.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "host/calibration/rig_fit.hpp"
#include "host/geometry/block_model.hpp"
#include "host/geometry/envelope_matrix.hpp"

namespace recto::calibration {

class LinearRig {
 public:
  // With `moments`, each placement's time from -1 to 1, every camera's lag and its drift over that
  // unit of time are unknowns too. Each fold is then one stretch of the recording.
  LinearRig(const Target& target, const RigFit& fit, std::span<const double> moments = {});
  LinearRig(const LinearRig&) = delete;  // Its model refers to its block.
  LinearRig& operator=(const LinearRig&) = delete;

  // The unknowns are steps from the fit. A term that is not solved has no column.
  [[nodiscard]] std::optional<int> lens_column(int camera, int term) const;
  [[nodiscard]] int offset_column(int camera) const { return camera_columns_ + 2 * camera; }
  [[nodiscard]] int drift_column(int camera) const { return offset_column(camera) + 1; }

  struct Solution {
    Eigen::VectorXd step;
    EnvelopeMatrix factor;
    double noise_px = 0;
    // Without each fold: the step, and the squared error that it leaves in that fold.
    std::vector<Eigen::VectorXd> fold_steps;
    std::vector<double> fold_errors_px2;

    // With the dots' errors taken as independent.
    [[nodiscard]] double sigma(int column) const;
    // Or, if that is larger, by how much the folds disagree (the jackknife).
    [[nodiscard]] double cautious_sigma(int column) const;
  };

  using Held = std::map<int, double>;  // Columns, with the steps at which they are held.

  // Nothing if some unknown is wholly open.
  [[nodiscard]] std::optional<Solution> solve(const Held& held = {}, bool leaves_out = true) const;

  // Both have each lens's terms, and then each camera's PoseStep.
  [[nodiscard]] Eigen::MatrixXd covariance(const Solution& solution) const;
  [[nodiscard]] Eigen::MatrixXd jackknife_covariance(const Solution& solution) const;

  // The fit with each dot moved, so that it misses by as much as it would if its fold had been
  // left out.
  [[nodiscard]] RigFit as_left_out(const Solution& solution) const;

 private:
  // A placement or a background point.
  struct Body {
    const std::vector<Dot>* dots;
    int first_observation, fold;
    double moment;
  };
  struct Row;

  bool linearise(const Body& body, int dot, Row& row) const;
  void add_body(const Body& body, EnvelopeMatrix& sums) const;
  std::vector<int> covariance_places() const;

  const RigFit& fit_;
  Block block_;
  BlockModel model_;
  int camera_columns_, size_;
  std::vector<Body> bodies_;
  // The normal equations with the bodies eliminated. The residual is one more column.
  std::vector<EnvelopeMatrix> folds_;
  EnvelopeMatrix total_;  // With the priors.
};

}  // namespace recto::calibration
