#include "pipeline/render/paint/view_overlay.hpp"

namespace recto {

void ViewOverlay::draw(std::span<const Texel> texels, const Rect& tile,
                       MutableImageView pixels) const {
  Eigen::ArrayXXf model = Eigen::ArrayXXf::Constant(tile.width, tile.height, INFINITY);
  for (const Texel& texel : texels) {
    const float slant = std::abs(direction.dot(texel.across)) + std::abs(direction.dot(texel.down));
    model(texel.column - tile.x, texel.row - tile.y) =
        float(hiding_depth(direction.dot(texel.position), slant));
  }
  strokes.draw(pixels, tile.x, tile.y, [&](int column, int row, double depth) {
    return depth < least_depth ||
           depth > std::min(most_depth, model(column - tile.x, row - tile.y) + behind);
  });
}

}  // namespace recto
