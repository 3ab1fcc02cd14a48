// The costs of a camera's lags all through a take, and the simplest course of lags that they allow.
//
// A lag is in the camera's own frames, on top of a straight clock that fits somewhere.
#pragma once

#include "host/markers/timing/moment_costs.hpp"

namespace recto {

struct LagCourse {
  double lag = 0, drift = 0;  // At the middle of the recording, and for each frame.
  std::vector<int> steps;     // The whole frames that each probe adds to that line.
  // For each probe, with unlabelled dots relative to chance. NaN where nothing was seen.
  std::vector<double> costs;
  double noise_only_share = 0;  // Of the probes, those whose views miss by no more than noise.
  double penalty = 0;           // For its unknowns.
};

// Follows the lag from where it fits best to both ends, so it may grow without bound.
[[nodiscard]] LagCourse find_lag_course(const MomentCosts& costs,
                                        std::span<MomentCosts::Probe> probes,
                                        const CameraClock& start);

// By how much each probe that a freer clock moves must be cheaper. A keypoint's bias lasts for many
// frames, so unless that clock leaves only noise it always gains a little.
[[nodiscard]] double least_gain(const MomentCosts& costs, double freer_cost);

}  // namespace recto
