// Which of many uncertain points are near another, without looking at them all.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

namespace recto {

struct Ball {
  Eigen::Vector3d centre;
  double squared_radius;
};

class NearbyBalls {
 public:
  // Balls of more than `usual_radius` are looked at every time, so they should be few.
  NearbyBalls(std::span<const Ball> balls, double usual_radius);

  // In order, the places of the balls whose squared distance from this one is within the sum of the
  // two squared radii. Valid until the next call.
  [[nodiscard]] std::span<const int> near(const Ball& ball);

 private:
  struct Entry {
    Ball ball;
    int place;
  };

  int axis_ = 0;  // Along which the usual ones spread most, and are sorted.
  double squared_usual_radius_;
  std::vector<Entry> usual_, large_;
  std::vector<int> found_;
};

}  // namespace recto
