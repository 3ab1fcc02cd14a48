#include "host/markers/individuals/detections.hpp"

namespace recto::identity {

Outline outline_of(std::span<const Keypoint> keypoints) {
  const auto count = double(keypoints.size());
  double x = 0, y = 0, squares = 0;
  for (const Keypoint& point : keypoints) x += point.x_px, y += point.y_px;
  x /= count, y /= count;
  for (const Keypoint& point : keypoints) {
    squares += (point.x_px - x) * (point.x_px - x) + (point.y_px - y) * (point.y_px - y);
  }
  return {float(x), float(y), float(std::sqrt(squares / count))};
}

}  // namespace recto::identity
