// Background points: any points that several cameras saw, at places that nobody knows.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "host/calibration/rig_fit.hpp"
#include "host/calibration/timing/camera_clock.hpp"

namespace recto::calibration {

// The points that two or more cameras saw: the dots of one label in a frame, or each camera's only
// dot. Of a great many, an even sample.
[[nodiscard]] std::vector<SeenPoint> labelled_points(std::span<const Frame> frames);

// With a solved rig, also unlabelled dots whose rays meet beyond doubt. The frames are moved by
// `clocks` if that makes the rays meet clearly better, as it does in the rig's own recording.
[[nodiscard]] std::vector<SeenPoint> matched_points(std::span<const Frame> frames,
                                                    const RigFit& fit,
                                                    std::span<const CameraClock> clocks);

// From the dots of those cameras that have a pose, less any that miss by more than their gate.
[[nodiscard]] std::optional<PlacedPoint> place_point(std::span<const Camera> cameras,
                                                     std::span<const Dot> dots,
                                                     std::span<const double> gate_px = {});

// Places them afresh, and weighs them by their own noise, which also widens the gates.
void place_background(std::span<const SeenPoint> seen, RigFit& fit, std::vector<double> gate_px);

}  // namespace recto::calibration
