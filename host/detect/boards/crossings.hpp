// Places that may be a board's corners: saddles of the grey level, however dim or unevenly lit.
#pragma once

#include <Eigen/Core>
#include <array>
#include <map>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

namespace recto {

class Crossings {
 public:
  explicit Crossings(const cv::Mat& grey);

  // The strongest come first.
  int count() const { return int(saddles_.size()); }
  const Eigen::Vector2d& px(int index) const { return saddles_[index].px; }

  // A square that has this one as a corner and an edge along each side, as its corners (0, 0),
  // (1, 0), (0, 1) and (1, 1).
  [[nodiscard]] std::optional<std::array<Eigen::Vector2d, 4>> square_at(int index);

 private:
  struct Saddle {
    Eigen::Vector2d px;
    Eigen::Matrix2d hessian;
    double strength = 0;
  };

  float grey_at(const Eigen::Vector2d& px) const;
  std::optional<Saddle> saddle_near(int x, int y) const;
  bool share_an_edge(const Saddle& one, const Saddle& other) const;
  std::vector<int> nearest_to(int index) const;
  const std::vector<int>& neighbours_of(int index);

  cv::Mat_<float> smooth_;
  std::vector<Saddle> saddles_;
  std::vector<int> by_y_;
  std::map<int, std::vector<int>> neighbours_;  // Found when they are first needed.
};

}  // namespace recto
