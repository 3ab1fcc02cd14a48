// Between the pixels of a flat or unrolled image and the surface on which it is laid out.
#pragma once

#include <optional>

#include "host/surface/chart_shapes.hpp"
#include "pipeline/render/image_grid.hpp"

namespace recto {

struct ElementResult;

class ImageFrame {
 public:
  // The element has a grid or an unrolling.
  explicit ImageFrame(const ElementResult& element);

  bool is_unrolled() const { return revolution_.has_value(); }

  // Where the image lies in space, or for an unrolled one, once it is laid flat.
  const ImageGrid& grid() const { return grid_; }

  // Without a scale bar below it.
  const Rect& picture() const { return picture_; }

  // The normal points towards the viewer.
  [[nodiscard]] SurfacePoint point_at(const Eigen::Vector2d& px) const;

  // A point's column and row, and its height along that normal.
  [[nodiscard]] Eigen::Vector3d project(const Eigen::Vector3d& point) const;

  // Of one pixel, on the surface.
  [[nodiscard]] double pixel_area_at(const Eigen::Vector2d& px) const;

 private:
  // In the coordinates of revolution.hpp.
  Eigen::Vector2d unrolled_at(const Eigen::Vector2d& px) const;

  ImageGrid grid_;
  Rect picture_;
  Eigen::Array2d step_;
  std::optional<Revolution> revolution_;  // A whole turn, with the image in its middle.
  std::optional<Fan> fan_;
};

}  // namespace recto
