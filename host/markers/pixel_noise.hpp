// A take's pixel noise, from a sample of its points in which any share of views may be wrong.
#pragma once

#include <vector>

#include "host/geometry/statistics.hpp"
#include "host/markers/triangulation.hpp"

namespace recto {

// Noise-free input still gets error bars, and loses no views to rounding.
inline constexpr double least_noise_px = 0.001;
inline constexpr double least_gate_px = 0.25;

struct PixelNoise {
  double noise_px = 1;    // Per coordinate at weight 1: the RMS over all sound points.
  double typical_px = 1;  // The same from their median, so blind to heavy tails.
  double gate_px = 5;
  // Per camera, typical_px as it follows from the residuals of all its views against the points of
  // the other cameras. 0 where too few of them could be checked.
  std::vector<double> camera_px;
};

[[nodiscard]] PixelNoise estimate_noise(Backend& backend, const Rig& rig, const Sightings& sample,
                                        double least_ray_sine);

}  // namespace recto
