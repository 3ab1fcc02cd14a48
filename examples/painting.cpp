#include "examples/painting.hpp"

#include <algorithm>
#include <cmath>
#include "host/base/parallel.hpp"

namespace recto {

float cell_noise(int x, int y, int seed) {
  std::uint32_t hash = std::uint32_t(x) * 0x9E3779B1U + std::uint32_t(y) * 0x85EBCA77U +
                       std::uint32_t(seed) * 0xC2B2AE3DU;
  hash = (hash ^ (hash >> 15)) * 0x2C1B3C6DU;
  hash = (hash ^ (hash >> 13)) * 0x297A2D39U;
  return float(hash >> 8) / (1 << 23) - 1;
}

float smooth_noise(double x, double y, int seed) {
  const int left = int(x) - (x < 0 ? 1 : 0), top = int(y) - (y < 0 ? 1 : 0);
  const auto blend = [](float from, float to, double t) {
    return from + (to - from) * float(t * t * (3 - 2 * t));
  };
  const auto along_row = [&](int row) {
    return blend(cell_noise(left, row, seed), cell_noise(left + 1, row, seed), x - left);
  };
  return blend(along_row(top), along_row(top + 1), y - top);
}

Image paint(int width, int height, int samples,
            const std::function<Rgb(double x_px, double y_px)>& colour_at) {
  Image image(width, height, {3, 1});
  const auto offset = [&](int sample) { return (sample + 0.5) / samples - 0.5; };
  for_each_in_parallel(height, [&](int y) {
    for (int x = 0; x < width; ++x) {
      Rgb sum = Rgb::Zero();
      for (int i = 0; i < samples * samples; ++i) {
        sum += colour_at(x + offset(i % samples), y + offset(i / samples));
      }
      const Rgb rounded = sum / float(samples * samples) + 0.5F;
      for (int c = 0; c < 3; ++c)
        image.view().at(x, y)[c] = int(std::clamp(rounded[c], 0.0F, 255.0F));
    }
  });
  return image;
}

}  // namespace recto
