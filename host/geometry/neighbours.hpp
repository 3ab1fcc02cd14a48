// The nearest of some places in a photo.
#pragma once

#include <Eigen/Core>
#include <utility>
#include <vector>

namespace recto {

class Neighbours {
 public:
  explicit Neighbours(const std::vector<Eigen::Vector2d>& places);

  // The indices of at most `count`, the nearest first. A place is its own nearest.
  [[nodiscard]] std::vector<int> nearest(const Eigen::Vector2d& place, int count) const;

 private:
  struct Entry {
    double x, y;
    int index;
  };
  std::vector<Entry> by_x_;
};

}  // namespace recto
