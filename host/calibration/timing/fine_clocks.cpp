#include "host/calibration/timing/fine_clocks.hpp"

#include <algorithm>
#include <cmath>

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

  ClockAdjustment run() const {
    ClockAdjustment result{{clocks_.begin(), clocks_.end()}};
    if (timed_.size() < 2) return result;
    const auto unchanged = std::ranges::find_if(
        timed_, [&](int camera) { return clocks_[camera] == given_[camera]; });
    result.reference = unchanged == timed_.end() ? timed_[0] : *unchanged;
    std::optional<Solution> solution = rig_.solve(held_by(result.reference));
    if (!solution) return result;
    if (const int usual = most_usual(*solution, result.reference); usual != result.reference) {
      result.reference = usual;
      solution = rig_.solve(held_by(usual));
    }
    LinearRig::Held held = held_by(result.reference);
    if (solution) hold_unproven_drifts(*solution, held), solution = rig_.solve(held);
    if (solution) hold_unproven_offsets(*solution, held), solution = rig_.solve(held, false);
    if (!solution) return result;
    for (const int camera : timed_) {
      CameraClock& clock = result.clocks[camera];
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

  // If one camera is out of step with the others, it is that one whose frames are moved.
  int most_usual(const Solution& solution, int reference) const {
    const auto alike = [&](int camera) {
      return std::ranges::count_if(timed_, [&](int other) {
        const auto apart = [&](int one, int two) {
          return std::abs(solution.step[one] - solution.step[two]);
        };
        return clocks_[other] == given_[other] && clocks_[camera] == given_[camera] &&
               apart(rig_.offset_column(camera), rig_.offset_column(other)) < 2 * least_offset &&
               apart(rig_.drift_column(camera), rig_.drift_column(other)) < 2 * least_drifted;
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
    const auto offset_of = [&](int camera) {
      return clocks_[camera].offset + solution.step[rig_.offset_column(camera)] -
             given_[camera].offset;
    };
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

ClockAdjustment adjusted_clocks(const Recording& recording, const RigFit& fit,
                                std::span<const CameraClock> clocks,
                                std::span<const CameraClock> given) {
  if (fit.placements.empty()) return {{clocks.begin(), clocks.end()}};
  const double half_span =
      std::max(1.0, double(recording.frames.back().number - recording.frames.front().number) / 2);
  std::vector<double> moments;
  for (const Placement& placement : fit.placements) {
    moments.push_back(double(recording.frames[placement.frame].number - clocks[0].origin) /
                      half_span);
  }
  return ClockSolver(fit, moments, recording.target, half_span, clocks, given).run();
}

}  // namespace recto::calibration
