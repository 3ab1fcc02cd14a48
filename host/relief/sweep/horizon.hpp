// What a relief that is known roughly hides from a camera.
#pragma once

#include "host/relief/relief.hpp"

namespace recto {

// A step along a ray, in a relief's columns and rows for each unit of height.
[[nodiscard]] Eigen::Vector2f drift_of_ray(const ReliefGrid& grid, double column, double row,
                                           const Eigen::Vector3d& direction);

class Horizons {
 public:
  // Only what is measured hides anything, and not the outer `inset` cells of what stands out, where
  // a window's match reaches past the true edge.
  Horizons(const Relief& relief, int inset);

  // The least height from which the ray over this place passes over all else. The search ends at
  // `lowest`.
  [[nodiscard]] float at(Eigen::Vector2f place, const Eigen::Vector2f& drift, float lowest) const;

  // The same for many places within `area`, once highest_along() has bounded what they can meet.
  [[nodiscard]] float at(Eigen::Vector2f place, const Eigen::Vector2f& drift, float lowest,
                         float highest) const;
  [[nodiscard]] float highest_along(const Rect& area, const Eigen::Vector2f& drift,
                                    float lowest) const;

 private:
  static constexpr int block_side = 8;

  int width_, height_;
  float slack_;  // For the noise of the heights.
  std::vector<float> heights_, of_blocks_;
  float highest_ = -INFINITY;
};

}  // namespace recto
