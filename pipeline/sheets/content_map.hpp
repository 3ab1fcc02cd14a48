// Where an image and its mapping put ink on paper, so that no page is empty.
//
// Places are in pixels from the image's corner, so the first pixel's centre is (0.5, 0.5).
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <optional>

#include "host/io/image/image.hpp"
#include "pipeline/mapping/shown_mapping.hpp"

namespace recto {

using PixelBox = Eigen::AlignedBox2d;

class ContentMap {
 public:
  // `overview` is the image in blocks of `factor` pixels. `background` is empty too, as white is.
  ContentMap(ImageView overview, int factor, const Eigen::Vector2d& size_px,
             const std::optional<std::array<float, 3>>& background);

  void add(const ShownFeature& shown);

  // Empty if there is nothing.
  [[nodiscard]] PixelBox bounds() const;
  [[nodiscard]] bool has_any_in(const PixelBox& box) const;

 private:
  void mark(const Eigen::Array2i& cell);

  int factor_;
  Eigen::Vector2d size_px_;
  Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic> has_ink_;  // By column and row.
  Eigen::AlignedBox2i inked_cells_;
};

}  // namespace recto
