// The rough stage of registration: matching features of two photos at reduced size.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "host/detect/detail/pyramid.hpp"
#include "host/geometry/match.hpp"

namespace recto {

inline constexpr int feature_photo_pixels = 600'000;  // The reduced size.

struct ReducedPhoto {
  cv::Mat grey;        // With its contrast evened out; empty for a tiny photo.
  double step_px = 1;  // Its pixel (x, y) lies at (x, y) * step_px + offset_px in the photo.
  double offset_px = 0;
};

[[nodiscard]] ReducedPhoto reduce_photo(const GreyPyramid& photo);

// ORB is several times faster; SIFT bears more change of viewpoint and light.
enum class FeatureKind { orb, sift };

struct Features {
  FeatureKind kind = FeatureKind::orb;
  std::vector<Eigen::Vector2d> points_px;  // At full size.
  cv::Mat descriptors;
  int inside = 0;      // So many of the first lie in the polygon; the others are its surroundings.
  double step_px = 1;  // The size of a pixel of the reduced photo.
};

// With a polygon, it and its surroundings each get their own share of features.
[[nodiscard]] Features find_features(const ReducedPhoto& photo, FeatureKind kind,
                                     std::span<const Eigen::Vector2d> polygon = {});

// The reference's normalised coordinates stand in for a plane, here and in the later stages.
struct Hypothesis {
  Camera mapping;
  int support = 0;  // Matches that agree with it.
};

// So many times the support tells apart two hypotheses that look equally right.
inline constexpr int decisive_lead = 3;

// A few different ways in which the matches agree. Repeated bricks give several; so does an object
// that has moved against its surroundings.
[[nodiscard]] std::vector<Hypothesis> propose_mappings(const Features& reference,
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
