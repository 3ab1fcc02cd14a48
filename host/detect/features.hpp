// The details of a photo by which it is matched to others: SIFT's, found at a reduced size.
// Pixels are those of the whole photo. Results are the same on every run and backend.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "kernels/shared/backend.hpp"
#include "kernels/shared/descriptor_search.hpp"

namespace recto {

struct Keypoint {
  float x, y, size_px, angle_rad;

  Eigen::Vector2d px() const { return {x, y}; }
};

// The most telling come first. A detail with several directions has a feature for each, in a row.
struct Features {
  double step_px = 1;  // The size of a pixel of the reduced photo.
  std::vector<Keypoint> keypoints;
  std::vector<Descriptor> descriptors;

  void keep(const std::vector<int>& indices);
};

struct FeatureMatch {
  int first, second;
};

struct NearestDescriptors {
  int nearest = -1, second = -1;
  float nearest_distance = INFINITY, second_distance = INFINITY;  // A descriptor's length is 1.
};

// For each of `queries`.
[[nodiscard]] std::vector<NearestDescriptors> nearest_descriptors(
    Backend& backend, std::span<const Descriptor> queries, std::span<const Descriptor> candidates);

// With each of `others`, the features that are each other's nearest, by far and both ways.
[[nodiscard]] std::vector<std::vector<FeatureMatch>> match_features(
    Backend& backend, std::span<const Descriptor> first,
    std::span<const std::span<const Descriptor>> others);

}  // namespace recto
