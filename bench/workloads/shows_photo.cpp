#include <cmath>

#include "bench/workloads/workloads.hpp"

namespace recto {
namespace {

// The projective map of the unit square onto four corners, apart from the fit that a job makes.
std::array<double, 2> between_corners(const Corners& corners, double u, double v) {
  const auto& [a, b, c, d] = corners;
  const double sum_x = a[0] - b[0] + c[0] - d[0], sum_y = a[1] - b[1] + c[1] - d[1];
  const double area = (b[0] - c[0]) * (d[1] - c[1]) - (d[0] - c[0]) * (b[1] - c[1]);
  const double g = (sum_x * (d[1] - c[1]) - sum_y * (d[0] - c[0])) / area;
  const double h = (sum_y * (b[0] - c[0]) - sum_x * (b[1] - c[1])) / area;
  std::array<double, 2> position{};
  for (const int i : {0, 1}) {
    const double across = corners[1][i] * (1 + g) - corners[0][i];
    const double down = corners[3][i] * (1 + h) - corners[0][i];
    position[i] = (across * u + down * v + corners[0][i]) / (g * u + h * v + 1);
  }
  return position;
}

// In 8 bits; the high byte of a 16-bit sample comes second.
int green_at(ImageView image, int x, int y) {
  const PixelFormat format = image.format;
  return image.at(x, y)[(format.colours() / 2 + 1) * format.sample_bytes - 1];
}

}  // namespace

// The result must be near the photo where it claims to be, and nearer than a pixel to any side.
bool shows_photo(ImageView result, ImageView photo, const Corners& corners) {
  const auto mean_difference = [&](int right, int down) {
    double sum = 0, count = 0;
    for (int row = 0; row < result.height; row += 37) {
      for (int column = 0; column < result.width; column += 41, ++count) {
        const auto [x, y] =
            between_corners(corners, (column + 0.5) / result.width, (row + 0.5) / result.height);
        sum += std::abs(green_at(result, column, row) -
                        green_at(photo, int(std::lround(x)) + right, int(std::lround(y)) + down));
      }
    }
    return sum / count;
  };
  const double in_place = mean_difference(0, 0);
  return in_place < 8 && in_place < mean_difference(1, 0) && in_place < mean_difference(-1, 0) &&
         in_place < mean_difference(0, 1) && in_place < mean_difference(0, -1);
}

}  // namespace recto
