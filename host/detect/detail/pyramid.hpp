// A photo in 8-bit grey at full size and at every half. Like all of detail/, private to the module.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "kernels/shared/pixels.hpp"

namespace recto {

class GreyPyramid {
 public:
  // Transparent pixels become black. It may go on pointing at an 8-bit grey photo's own pixels.
  explicit GreyPyramid(ImageView photo);

  // Pixel (x, y) of a level is centred on pixel (x, y) * level_step(level) of the photo.
  const cv::Mat& operator[](int level) const { return levels_[level]; }
  int top_level() const { return int(levels_.size()) - 1; }

  // The finest level whose longer side is at most this.
  int level_within(int side_px) const;

  // Too small for anything to be found in it.
  bool is_tiny() const { return std::min(levels_[0].cols, levels_[0].rows) < 32; }

 private:
  std::vector<cv::Mat> levels_;
};

inline double level_step(int level) { return 1 << level; }

// Whether interpolate() may be called at this point.
inline bool holds(const cv::Mat& grey, const Eigen::Vector2d& px) {
  return px.x() >= 0 && px.y() >= 0 && px.x() < grey.cols - 1 && px.y() < grey.rows - 1;
}

// Bilinear. OpenCV's warps round the position to 1/32 px.
inline float interpolate(const cv::Mat& grey, const Eigen::Vector2d& px) {
  const int x = int(px.x()), y = int(px.y());
  const float across = float(px.x() - x), down = float(px.y() - y);
  const std::uint8_t* above = grey.ptr(y) + x;
  const std::uint8_t* below = grey.ptr(y + 1) + x;
  const float top = above[0] + across * (above[1] - above[0]);
  return top + down * (below[0] + across * (below[1] - below[0]) - top);
}

inline Eigen::Vector2d to_eigen(cv::Point2d point) { return {point.x, point.y}; }
inline cv::Point2f to_cv(const Eigen::Vector2d& point) { return cv::Point2d(point.x(), point.y()); }

// Positive where `b` points clockwise of `a` in a photo.
inline double turn(const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
  return a.x() * b.y() - a.y() * b.x();
}

}  // namespace recto
