// Which pixels of a photo show the sky: those that are smooth, blue or white, and lead to the
// photo's edge above the horizon.
#pragma once

#include <span>
#include <vector>

#include "host/geometry/camera.hpp"
#include "kernels/shared/pixels.hpp"

namespace recto {

class SkyMask {
 public:
  SkyMask() = default;

  // `colours` is the photo in 8-bit RGB, as means of squares of `reduction` pixels. What surrounds
  // `solid` points is a pale wall, and no sky.
  SkyMask(ImageView colours, int reduction, const Camera& camera, const Eigen::Vector3d& up,
          std::span<const Eigen::Vector3d> solid);

  bool empty() const { return is_sky_.empty(); }
  [[nodiscard]] bool covers(const Eigen::Vector2d& px) const;

  // The power of two that leaves a photo about as large as this needs it.
  [[nodiscard]] static int reduction_for(int width_px, int height_px);
  static constexpr std::uint64_t most_pixels = 2'000'000, working_bytes = 14 * most_pixels;

 private:
  int width_ = 0, height_ = 0, reduction_ = 1;
  std::vector<bool> is_sky_;
};

}  // namespace recto
