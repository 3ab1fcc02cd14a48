// Generated cameras and observations with known truth, for examples, tests and benchmarks.
// The same settings give the same numbers on every machine.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/geometry/camera.hpp"
#include "host/markers/sightings.hpp"

namespace recto {

struct RingSettings {
  int cameras = 8;
  double radius = 5;
  Eigen::Vector3d centre{0, 0, 1};  // All cameras look at it, from two heights in turn. Z is up.
  bool distorts = true;
};

// Cameras of 1920 x 1080 pixels, named cam1, cam2 and so on.
[[nodiscard]] std::vector<Camera> make_camera_ring(const RingSettings& settings);

// Spread evenly through a cube.
[[nodiscard]] std::vector<Eigen::Vector3d> scatter_points(int count, const Eigen::Vector3d& centre,
                                                          double side);

struct Flaws {
  double noise_px = 0;
  double missing_share = 0;
  double wrong_share = 0;  // Of the views that are there, each off by 15 to 200 pixels.
  std::uint64_t seed = 1;
};

[[nodiscard]] Sightings observe_points(std::span<const Camera> cameras,
                                       std::span<const Eigen::Vector3d> points, const Flaws& flaws);

}  // namespace recto
