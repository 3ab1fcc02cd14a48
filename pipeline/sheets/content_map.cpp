#include "pipeline/sheets/content_map.hpp"

#include <algorithm>
#include <cmath>

namespace recto {

ContentMap::ContentMap(ImageView overview, int factor, const Eigen::Vector2d& size_px,
                       const std::optional<std::array<float, 3>>& background)
    : factor_(factor), size_px_(size_px) {
  constexpr float jpeg_error = 2.5F;
  has_ink_.setConstant(overview.width, overview.height, false);
  for (int y = 0; y < overview.height; ++y) {
    for (int x = 0; x < overview.width; ++x) {
      const std::uint8_t* rgb = overview.at(x, y);
      bool is_white = true, is_background = background.has_value();
      for (int c = 0; c < 3; ++c) {
        is_white = is_white && rgb[c] == 255;
        is_background = is_background && std::abs(rgb[c] - 255 * (*background)[c]) < jpeg_error;
      }
      if (!is_white && !is_background) mark({x, y});
    }
  }
}

void ContentMap::mark(const Eigen::Array2i& cell) {
  has_ink_(cell.x(), cell.y()) = true;
  inked_cells_.extend(cell.matrix());
}

void ContentMap::add(const ShownFeature& shown) {
  const PixelBox image(Eigen::Vector2d::Zero(), size_px_.array() - 1e-6);
  const bool is_area = shown.feature.shape == MappedFeature::Shape::area;
  for (const PixelLine& ring : shown.rings) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Eigen::Vector2d from = ring[i].array() + 0.5;
      const Eigen::Vector2d edge = ring[i + 1 < ring.size() ? i + 1 : is_area ? 0 : i] - ring[i];
      if (!edge.allFinite()) continue;
      const int steps = 1 + int(std::min(edge.norm(), size_px_.norm()) / factor_);
      for (int step = 0; step < steps; ++step) {
        const Eigen::Vector2d point = from + edge * step / steps;
        if (image.contains(point)) mark((point / factor_).cast<int>());
      }
    }
  }
}

PixelBox ContentMap::bounds() const {
  if (inked_cells_.isEmpty()) return {};
  const Eigen::Vector2d first = inked_cells_.min().cast<double>() * factor_;
  const Eigen::Vector2d last = (inked_cells_.max().cast<double>().array() + 1) * factor_;
  return {first, last.cwiseMin(size_px_)};
}

bool ContentMap::has_any_in(const PixelBox& box) const {
  const Eigen::Array2d cells(has_ink_.rows(), has_ink_.cols());
  const Eigen::Array2i first = (box.min() / factor_).array().floor().max(0).min(cells).cast<int>();
  const Eigen::Array2i end = (box.max() / factor_).array().ceil().max(0).min(cells).cast<int>();
  return has_ink_.block(first.x(), first.y(), end.x() - first.x(), end.y() - first.y()).any();
}

}  // namespace recto
