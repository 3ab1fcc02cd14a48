// ReliefGrid::locate() for many millions of points.
#pragma once

#include <vector>

#include "host/relief/relief_grid.hpp"

namespace recto {

class ScanLocator {
 public:
  // It need be right only for points within `reach` of the surface.
  ScanLocator(const ReliefGrid& grid, double reach);

  [[nodiscard]] Eigen::Vector3d locate(const Eigen::Vector3d& point) const {
    const Eigen::Vector3d local = local_from_offset_ * (point - origin_);
    return segments_.empty() ? local : unroll(local);
  }

 private:
  // Of the profile, as radius and height.
  struct Segment {
    Eigen::Vector2d from, along;
    double length = 0, v = 0;

    double squared_distance(const Eigen::Vector2d& place) const;
  };

  void prepare(const ReliefGrid& grid, const Revolution& revolution, double reach);
  Eigen::Vector3d unroll(const Eigen::Vector3d& local) const;

  // Local coordinates are a plane's column, row and height. On a surface of revolution, x points
  // to the middle of the image, y to its right, and z along the axis.
  Eigen::Vector3d origin_;
  Eigen::Matrix3d local_from_offset_;

  std::vector<Segment> segments_;
  // The segment that is nearest to each square of a table over radius and height.
  std::vector<int> nearest_;
  Eigen::Array2d table_corner_, squares_per_length_;
  double side_ = 1, middle_column_ = 0, columns_per_rad_ = 0, lowest_row_ = 0, rows_per_length_ = 0;
};

}  // namespace recto
