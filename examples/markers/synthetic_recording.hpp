// Generated recordings of a target with known truth, for examples, tests and benchmarks.
#pragma once

#include "examples/markers/synthetic_rig.hpp"
#include "host/calibration/recording.hpp"
#include "host/geometry/pose.hpp"

namespace recto::calibration {

// Gives each camera a lens of its own: up to 15% off in focal length, 25 px in its centre and half
// in its radial distortion.
[[nodiscard]] std::vector<Camera> with_varied_lenses(std::vector<Camera> cameras);

// A smooth path through a box, on which the target's x axis comes to point every way. 300 frames
// fill the box.
[[nodiscard]] std::vector<Pose> wave_through(const Eigen::Vector3d& centre,
                                             const Eigen::Vector3d& sides, int frames);

// Frames count from 0. A board is seen only from the front.
[[nodiscard]] Recording record_target(const Target& target, std::span<const Camera> cameras,
                                      std::span<const Pose> path, const Flaws& flaws);

// Takes the labels away, and gives each view so many false dots that stay and that flicker.
[[nodiscard]] Recording without_labels(Recording recording, std::span<const Camera> cameras,
                                       int still_dots = 0, int flickering_dots = 0);

// Names, image sizes and lens models alone.
[[nodiscard]] std::vector<Camera> sizes_of(std::vector<Camera> cameras);

// The largest error of a distance between two cameras, as a share of it.
[[nodiscard]] double worst_distance_error(std::span<const Camera> solved,
                                          std::span<const Camera> truth);

}  // namespace recto::calibration
