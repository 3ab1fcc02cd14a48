// The cells that a relief has a height for: the pixels of a plane's image or of an unrolled surface
// of revolution, or squares of them. The centre of the top-left cell is (0, 0). A height is a
// length along the surface's normal, positive towards the viewer.
#pragma once

#include <Eigen/Core>
#include <optional>

#include "host/surface/chart_shapes.hpp"

namespace recto {

class Fingerprint;

class ReliefGrid {
 public:
  explicit ReliefGrid(const ViewGrid& image);
  // An image of this size holds exactly the unrolled surface.
  ReliefGrid(const Revolution& revolution, int width_px, int height_px);

  // Each of its cells is a square of these, from the top left. Its last ones may reach past them.
  [[nodiscard]] ReliefGrid reduced(int factor) const;

  // It may reach past this grid, where the surface runs on.
  [[nodiscard]] ReliefGrid window(const Rect& cells) const;

  int width() const { return width_; }
  int height() const { return height_; }
  Rect whole() const { return {0, 0, width_, height_}; }
  std::size_t size() const { return std::size_t(width_) * height_; }
  std::size_t index(int column, int row) const { return std::size_t(row) * width_ + column; }
  double cell_size() const { return reduction_ * pixel_size_.y(); }

  // The image's pixels along a side of a cell, and the grid of those pixels.
  int reduction() const { return reduction_; }
  [[nodiscard]] ReliefGrid unreduced() const;

  const std::optional<Revolution>& revolution() const { return revolution_; }

  // At height 0. The place may lie beyond the grid.
  [[nodiscard]] SurfacePoint base_at(double column, double row) const;
  [[nodiscard]] Eigen::Vector3d point_at(double column, double row, double height) const;

  // A point's column, row and height.
  [[nodiscard]] Eigen::Vector3d locate(const Eigen::Vector3d& point) const;

 private:
  ViewGrid image_;  // Of a surface of revolution, only its size.
  std::optional<Revolution> revolution_;
  Eigen::Array2d pixel_size_;
  Eigen::Vector3d normal_ = Eigen::Vector3d::Zero();  // Of a plane.
  Eigen::Array2d corner_px_ = Eigen::Array2d::Zero();
  int reduction_ = 1, width_, height_;
};

void add_to(Fingerprint& hash, const ReliefGrid& grid);

}  // namespace recto
