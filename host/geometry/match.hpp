// Marks in a photo, with the places that they show. Conventions are those of camera.hpp.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <span>
#include <vector>

#include "host/geometry/camera.hpp"

namespace recto {

struct PlaneMatch {
  Eigen::Vector2d on_plane;
  Eigen::Vector2d in_photo;
  int point = 0;         // The same number for the same surveyed point, in every photo.
  double off_plane = 0;  // The point's distance from the plane. No fit uses it.
};

struct SpaceMatch {
  Eigen::Vector3d in_world;
  Eigen::Vector2d in_photo;
  int point = 0;
};

// In the world of a homography.
[[nodiscard]] inline std::vector<SpaceMatch> in_space(std::span<const PlaneMatch> matches) {
  std::vector<SpaceMatch> lifted;
  lifted.reserve(matches.size());
  for (const PlaneMatch& match : matches) {
    lifted.push_back({{match.on_plane.x(), match.on_plane.y(), 0}, match.in_photo, match.point});
  }
  return lifted;
}

[[nodiscard]] inline std::vector<int> points_of(std::span<const PlaneMatch> matches) {
  std::vector<int> points;
  for (const PlaneMatch& match : matches) points.push_back(match.point);
  return points;
}

// `left_out` holds rising indices.
template <typename Matches>
[[nodiscard]] auto matches_without(const Matches& matches, const std::vector<int>& left_out) {
  std::vector<typename Matches::value_type> kept;
  kept.reserve(matches.size());
  for (int i = 0; i < std::ssize(matches); ++i) {
    if (!std::binary_search(left_out.begin(), left_out.end(), i)) kept.push_back(matches[i]);
  }
  return kept;
}

}  // namespace recto
