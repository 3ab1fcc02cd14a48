// What the marks of one photo can and cannot show of its error: Baarda's internal and external
// reliability, to first order, for a homography or a camera alike.
//
// Two faults are considered, one at a time: a wrong mark, and radial distortion that the fit lacks.
// Check marks take part in every test, but not in the fit whose error is sought.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

namespace recto {

// A pixel's Jacobian by eight unknowns of its photo and five of the lens, and then its residual.
// The lens's are k1, k2, the logarithm of the focal length, cx and cy, all by the half diagonal.
using FitRows = Eigen::Matrix<double, 2, 14>;

// The normal equations of the lens and the residual, with the photos' own unknowns eliminated.
struct LensEvidence {
  Eigen::Matrix<double, 6, 6> sums = Eigen::Matrix<double, 6, 6>::Zero();
};

struct LinearMark {
  FitRows rows;
  int point = 0;
};

// One of the places, spread evenly over the result, at which its error is taken.
struct FitProbe {
  FitRows rows;
  Eigen::Matrix2d world_by_px;
};

struct LinearFit {
  std::vector<LinearMark> control, checks;
  // For each of the lens's unknowns that was fitted, its spread among lenses; 0 if it was held.
  Eigen::Vector<double, 5> lens_freedom = Eigen::Vector<double, 5>::Zero();
  LensEvidence other_photos;
  bool lens_is_given = false;  // It is then doubted only where the marks contradict it.
  double usual_px = 1;
};

// One standard deviation of k1 and k2 among ordinary lenses.
inline constexpr double usual_k1 = 0.07, usual_k2 = 0.02;

// The faults that would each explain the residuals about as well as the best one does.
struct Suspects {
  std::vector<int> points;
  bool lens = false;
  bool explain_all = false;  // What the best one leaves is ordinary noise.
  bool matter = false;       // The misfit is no chance, and one of them would spoil the result.
  double shift_units = 0;    // The most that one of them has moved any part of the result.
};

struct Reliability {
  double error_units = 0;  // The RMS over the probes.
  // The largest error at any probe that the residuals leave room for. The first is infinite where
  // some mark has no redundancy.
  double hidden_mark_units = 0, hidden_lens_units = 0;
  std::vector<int> untested_points;
  bool lens_is_untested = false;
  Suspects suspects;

  bool is_checked() const { return untested_points.empty() && !lens_is_untested; }
};

// The photo's own columns are left at zero.
[[nodiscard]] FitRows lens_rows(const Eigen::Vector2d& px, int width_px, int height_px);

[[nodiscard]] LensEvidence lens_evidence(std::span<const LinearMark> marks);

// Without probes it finds only the suspects.
[[nodiscard]] Reliability assess_reliability(const LinearFit& fit,
                                             std::span<const FitProbe> probes = {});

// The other points that could be left out in place of this one, with as good a fit.
[[nodiscard]] std::vector<int> rivals_of_blunder(LinearFit fit, const LinearMark& left_out);

// Whether distortion that is known only to `posterior_px` in the result, and to `prior_px` before
// any mark is looked at, counts as untested.
[[nodiscard]] bool is_lens_untested(double posterior_px, double prior_px, double noise_px);

// Per coordinate. The usual noise counts as one more mark, since a few may agree far better by
// luck.
[[nodiscard]] double pooled_noise_px(double squares_px2, double redundancy, double usual_px);

}  // namespace recto
