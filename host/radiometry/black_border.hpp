// The black rim that a program leaves where an undistorted photo has no pixels.
//
// Along each edge it ends in one smooth arc, and the opposite edge has its mirror image. Windows,
// shadows and the night sky have no such outline, so they are kept even where they touch the rim.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "kernels/shared/pixels.hpp"

namespace recto {

// What it returns stays valid until the next call.
using ReadRegion = std::function<ImageView(const Rect&)>;

// A quick test, which any part of a photo passes that reaches into a black border.
[[nodiscard]] bool has_black_edge(int width, int height, const ReadRegion& read);

class BlackBorder {
 public:
  BlackBorder() = default;
  // Reads the photo once, in bands from the top.
  BlackBorder(int width, int height, const ReadRegion& read);

  [[nodiscard]] bool empty() const;
  // Whether the border comes within `reach` pixels of a position in the photo.
  [[nodiscard]] bool is_near(float x, float y, float reach) const {
    const bool is_far_inside = y - reach >= deepest_[0] && y + reach <= height_ - 1 - deepest_[1] &&
                               x - reach >= deepest_[2] && x + reach <= width_ - 1 - deepest_[3];
    return !is_far_inside && is_near_an_arc(x, y, reach);
  }

 private:
  bool is_near_an_arc(float x, float y, float reach) const;

  float width_ = 0, height_ = 0;
  // From the top, bottom, left and right edge, at even steps along it. Empty where there is none.
  std::array<std::vector<float>, 4> depths_;
  std::array<float, 4> deepest_{};  // No part of that edge's border reaches further in.
};

}  // namespace recto
