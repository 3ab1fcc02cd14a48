#include "pipeline/photos/upright.hpp"

#include <algorithm>

#include "host/geometry/photo_frame.hpp"

namespace recto {

Image turned_upright(Image stored, int orientation) {
  const PhotoFrame frame{stored.width(), stored.height(), orientation};
  if (frame.orientation == 1) return stored;
  Image upright(frame.is_transposed() ? stored.height() : stored.width(),
                frame.is_transposed() ? stored.width() : stored.height(), stored.format());
  for (int y = 0; y < upright.height(); ++y) {
    for (int x = 0; x < upright.width(); ++x) {
      const Eigen::Vector2d from = frame.stored_from_upright({x, y});
      std::copy_n(stored.view().at(int(from.x()), int(from.y())), stored.format().pixel_bytes(),
                  upright.view().at(x, y));
    }
  }
  return upright;
}

}  // namespace recto
