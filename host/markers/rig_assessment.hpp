// What a sample of a take says about its cameras, before the take is triangulated.
#pragma once

#include <span>
#include <vector>

#include "host/markers/pixel_noise.hpp"

namespace recto {

struct DisagreeingCamera {
  int camera = 0;
  double residual_px = 0;  // The median residual of its views against the points of the others.
  double others_px = 0;    // What that would be at their noise.
};

struct RigAssessment {
  Rig rig;           // Facing the points, with the disagreeing cameras left out.
  PixelNoise noise;  // Without them.
  std::vector<DisagreeingCamera> disagreeing;
};

// `spoiled` are cameras that are known to be wrong. The result is the same on every run.
[[nodiscard]] RigAssessment assess_rig(Backend& backend, std::span<const Camera> cameras,
                                       const Sightings& sample, double least_ray_sine,
                                       std::span<const int> spoiled = {});

}  // namespace recto
