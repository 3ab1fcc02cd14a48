#include "host/markers/unlabelled/nearby_balls.hpp"

#include <algorithm>
#include <cmath>

namespace recto {

NearbyBalls::NearbyBalls(std::span<const Ball> balls, double usual_radius)
    : squared_usual_radius_(usual_radius * usual_radius), found_(balls.size()) {
  Eigen::Vector3d low = Eigen::Vector3d::Constant(HUGE_VAL), high = -low;
  usual_.reserve(balls.size());
  for (int place = 0; place < std::ssize(balls); ++place) {
    const Ball& ball = balls[place];
    const bool is_usual = ball.squared_radius <= squared_usual_radius_;
    (is_usual ? usual_ : large_).push_back({ball, place});
    if (is_usual) low = low.cwiseMin(ball.centre), high = high.cwiseMax(ball.centre);
  }
  (high - low).maxCoeff(&axis_);
  std::ranges::sort(usual_, {}, [&](const Entry& entry) { return entry.ball.centre[axis_]; });
}

std::span<const int> NearbyBalls::near(const Ball& ball) {
  std::size_t count = 0;
  const auto look_at = [&](const Entry& entry) {
    found_[count] = entry.place;
    count += std::size_t((entry.ball.centre - ball.centre).squaredNorm() <=
                         entry.ball.squared_radius + ball.squared_radius);
  };
  const auto along = [&](const Entry& entry) { return entry.ball.centre[axis_]; };
  const double middle = ball.centre[axis_];
  const double reach = std::sqrt(ball.squared_radius + squared_usual_radius_);
  for (auto entry = std::ranges::lower_bound(usual_, middle - reach, {}, along);
       entry != usual_.end() && along(*entry) <= middle + reach; ++entry) {
    look_at(*entry);
  }
  std::ranges::for_each(large_, look_at);
  const std::span found = std::span(found_).first(count);
  std::ranges::sort(found);
  return found;
}

}  // namespace recto
