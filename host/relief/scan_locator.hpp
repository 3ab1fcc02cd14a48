// ReliefGrid::locate() for many millions of points.
#pragma once

#include <span>
#include <vector>

#include "host/relief/relief_grid.hpp"

namespace recto {

class ScanLocator {
 public:
  // It need be right only for points within `reach` of the surface.
  ScanLocator(const ReliefGrid& grid, double reach);

  // Calls `use` with the column, row and height of each.
  void locate_all(std::span<const Eigen::Vector3d> points, auto use) const {
    // Copies and plain sums stay in registers, which Eigen's product of three rows does not.
    const Eigen::Matrix3d matrix = local_from_offset_;
    const Eigen::Vector3d origin = origin_;
    const bool is_plane = segments_.empty();
    for (const Eigen::Vector3d& point : points) {
      const double x = point[0] - origin[0], y = point[1] - origin[1], z = point[2] - origin[2];
      const auto local = [&](int i) {
        return matrix(i, 0) * x + matrix(i, 1) * y + matrix(i, 2) * z;
      };
      double column = local(0), row = local(1), height = local(2);
      if (!is_plane) {
        const Eigen::Vector3d at = unroll({column, row, height});
        column = at.x(), row = at.y(), height = at.z();
      }
      use(column, row, height);
    }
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
