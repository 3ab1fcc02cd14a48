#include "host/calibration/timing/fine_clocks.hpp"

#include <algorithm>
#include <cmath>

#include "host/calibration/lens_choice.hpp"
#include "host/calibration/linear_rig.hpp"

namespace recto::calibration {
namespace {

// In standard deviations: what proves a rig to be out of step, and what then suffices.
constexpr double strong_proof = 5, weak_proof = 2.5;
constexpr double least_offset = 0.01, least_drifted = 0.02;  // In frames.
// A steady bias can follow the motion a little, however many frames there are. A lag must explain
// this many variances of the noise in each dot.
constexpr double least_explained = 0.15;
constexpr int least_moving_views = 12;

struct MovingDots {
  int dots = 0, views = 0;
};

std::vector<MovingDots> count_moving_dots(const RigFit& fit) {
  std::vector<MovingDots> counts(fit.cameras.size());
  for (const Placement& placement : fit.placements) {
    const bool is_shared = placement.dots.front().camera != placement.dots.back().camera;
    for (int last_camera = -1; const Dot& dot : placement.dots) {
      if (!is_shared || dot.px_per_frame.isZero(0)) continue;
      ++counts[dot.camera].dots;
      counts[dot.camera].views += dot.camera != last_camera;
      last_camera = dot.camera;
    }
  }
  return counts;
}

class ClockSolver {
 public:
  ClockSolver(const RigFit& fit, std::span<const double> moments, const Target& target,
              double half_span, std::span<const CameraClock> clocks,
              std::span<const CameraClock> given)
      : rig_(target, fit, moments), half_span_(half_span), clocks_(clocks), given_(given) {
    for (const MovingDots& moving : count_moving_dots(fit)) {
      if (moving.views >= least_moving_views) timed_.push_back(int(dots_.size()));
      dots_.push_back(moving.dots);
    }
  }

  std::vector<CameraClock> run() const {
    std::vector<CameraClock> result(clocks_.begin(), clocks_.end());
    if (timed_.size() < 2) return result;
    const auto unmoved =
        std::ranges::find_if(timed_, [&](int camera) { return clocks_[camera] == given_[camera]; });
    const int reference = unmoved == timed_.end() ? timed_[0] : *unmoved;
    LinearRig::Held held = held_by(reference);
    std::optional<Solution> solution = rig_.solve(held);
    if (!solution) return result;
    if (const int usual = most_usual(*solution, reference); usual != reference) {
      held = held_by(usual);
      held[rig_.offset_column(usual)] = given_[usual].offset - clocks_[usual].offset;
      solution = rig_.solve(held);
    }
    if (solution) hold_unproven_drifts(*solution, held), solution = rig_.solve(held);
    if (solution) hold_unproven_offsets(*solution, held), solution = rig_.solve(held, false);
    if (!solution) return result;
    for (const int camera : timed_) {
      CameraClock& clock = result[camera];
      clock.offset += solution->step[rig_.offset_column(camera)];
      clock.drift += solution->step[rig_.drift_column(camera)] / half_span_;
      // What is held must come out exactly.
      const double whole = given_[camera].offset + std::round(clock.offset - given_[camera].offset);
      if (std::abs(clock.offset - whole) < 1e-9) clock.offset = whole;
      if (std::abs(clock.drift - nominal_drift(clock.drift)) < 1e-12)
        clock.drift = nominal_drift(clock.drift);
    }
    return result;
  }

 private:
  using Solution = LinearRig::Solution;

  LinearRig::Held held_by(int reference) const {
    LinearRig::Held held;
    for (int camera = 0; camera < std::ssize(clocks_); ++camera) {
      if (camera != reference && std::ranges::count(timed_, camera) > 0) continue;
      held[rig_.offset_column(camera)] = held[rig_.drift_column(camera)] = 0;
    }
    return held;
  }

  double offset_beyond_given(const Solution& solution, int camera) const {
    return clocks_[camera].offset + solution.step[rig_.offset_column(camera)] -
           given_[camera].offset;
  }

  // If one camera is out of step with the others, it is that one whose frames are moved.
  int most_usual(const Solution& solution, int reference) const {
    const auto offset_of = [&](int camera) { return offset_beyond_given(solution, camera); };
    const auto alike = [&](int camera) {
      return std::ranges::count_if(timed_, [&](int other) {
        const double drifted =
            solution.step[rig_.drift_column(camera)] - solution.step[rig_.drift_column(other)];
        return clocks_[camera].is_constant() && clocks_[other].is_constant() &&
               std::abs(offset_of(camera)) < 2 && std::abs(drifted) < 2 * least_drifted &&
               std::abs(offset_of(camera) - offset_of(other)) < 2 * least_offset;
      });
    };
    const int usual = std::ranges::max(timed_, {}, alike);
    return 2 * alike(usual) > std::ssize(timed_) && 2 * alike(reference) <= std::ssize(timed_)
               ? usual
               : reference;
  }

  bool proves(const Solution& solution, int column, int camera, double value) const {
    return std::abs(value) > strong_proof * solution.cautious_sigma(column) &&
           std::pow(value / solution.sigma(column), 2) > least_explained * dots_[camera];
  }

  void hold_unproven_drifts(const Solution& solution, LinearRig::Held& held) const {
    for (const int camera : timed_) {
      const int column = rig_.drift_column(camera);
      if (held.contains(column)) continue;
      const double drift = clocks_[camera].drift + solution.step[column] / half_span_;
      const double nominal = nominal_drift(drift), drifted = (drift - nominal) * half_span_;
      if (std::abs(drifted) > least_drifted && proves(solution, column, camera, drifted)) continue;
      held[column] = (nominal_drift(clocks_[camera].drift) - clocks_[camera].drift) * half_span_;
    }
  }

  void hold_unproven_offsets(const Solution& solution, LinearRig::Held& held) const {
    const auto offset_of = [&](int camera) { return offset_beyond_given(solution, camera); };
    const bool is_out_of_step = std::ranges::any_of(timed_, [&](int camera) {
      const int column = rig_.offset_column(camera);
      return !held.contains(column) &&
             (!held.contains(rig_.drift_column(camera)) || !clocks_[camera].steps.empty() ||
              (std::abs(offset_of(camera)) > least_offset &&
               proves(solution, column, camera, offset_of(camera))));
    });
    for (const int camera : timed_) {
      const int column = rig_.offset_column(camera);
      if (held.contains(column)) continue;
      const double offset = offset_of(camera), doubt = weak_proof * solution.cautious_sigma(column);
      const double whole = is_out_of_step && std::abs(offset) > doubt ? std::round(offset) : 0;
      const bool has_fraction = !held.contains(rig_.drift_column(camera)) ||
                                std::abs(offset - whole) > std::max(doubt, least_offset) ||
                                (whole != 0 && doubt > 0.1);
      if (is_out_of_step && has_fraction) continue;
      held[column] = given_[camera].offset + whole - clocks_[camera].offset;
    }
  }

  LinearRig rig_;
  double half_span_;
  std::span<const CameraClock> clocks_, given_;
  std::vector<int> timed_, dots_;
};

}  // namespace

std::vector<CameraClock> adjusted_clocks(const Recording& recording, const RigFit& fit,
                                         std::span<const CameraClock> clocks,
                                         std::span<const CameraClock> given) {
  if (fit.placements.empty()) return {clocks.begin(), clocks.end()};
  const double half_span =
      std::max(1.0, double(recording.frames.back().number - recording.frames.front().number) / 2);
  std::vector<double> moments;
  for (const Placement& placement : fit.placements) {
    moments.push_back(double(recording.frames[placement.frame].number - clocks[0].origin) /
                      half_span);
  }
  // The fault of a given lens must not pass for a lag.
  RigFit loose = fit;
  std::vector<std::optional<LensVector>> sigmas(fit.cameras.size());
  for (std::size_t index = 0; index < sigmas.size(); ++index) {
    const Camera& camera = fit.cameras[index];
    if (camera.width_px > 0 && !camera.lens.is_rational()) sigmas[index] = usual_lens_sigmas();
  }
  release_given_lenses(loose, sigmas, main_terms);
  return ClockSolver(loose, moments, recording.target, half_span, clocks, given).run();
}

}  // namespace recto::calibration
