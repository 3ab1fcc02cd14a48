// The rough stage of registration: matching features of two photos at reduced size.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "host/detect/detail/sift.hpp"
#include "host/geometry/match.hpp"

namespace recto {

// A surface and its surroundings each get their own share of the features.
struct SurfaceFeatures {
  Features features;
  int inside = 0;  // So many of the first lie in the polygon.
};

[[nodiscard]] SurfaceFeatures find_features(const ReducedPhoto& photo,
                                            std::span<const Eigen::Vector2d> polygon);

// The reference's normalised coordinates stand in for a plane, here and in the later stages.
struct Hypothesis {
  Camera mapping;
  int support = 0;  // Matches that agree with it.
};

// So many times the support tells apart two hypotheses that look equally right.
inline constexpr int decisive_lead = 3;

// A few different ways in which the matches agree. Repeated bricks give several; so does an object
// that has moved against its surroundings.
[[nodiscard]] std::vector<Hypothesis> propose_mappings(const SurfaceFeatures& reference,
                                                       const Lens<double>& reference_lens,
                                                       const Features& photo,
                                                       const Lens<double>& photo_lens);

// A similarity needs only two right matches in a sample, so it is found among far more wrong ones.
enum class Motion { homography, similarity };

// The mapping that most matches agree with, by RANSAC. It is the same on every run.
[[nodiscard]] std::optional<Camera> find_consensus(std::span<const PlaneMatch> matches,
                                                   const Lens<double>& lens, double tolerance_px,
                                                   Motion motion = Motion::homography);

[[nodiscard]] inline Eigen::Vector2d normalised(const Lens<double>& lens,
                                                const Eigen::Vector2d& px) {
  const Undistorted<double> point = from_pixel(lens, px.x(), px.y());
  return {point.u, point.v};
}

[[nodiscard]] inline double residual_px(const Camera& mapping, const PlaneMatch& match) {
  return (mapping.project(match.on_plane).px - match.in_photo).norm();
}

}  // namespace recto
