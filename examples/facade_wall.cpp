#include "examples/facade_wall.hpp"

#include <cmath>
#include <optional>

namespace recto {
namespace {

struct Opening {
  double along, height;  // Of its centre.
  double half_width, half_height;
  bool is_door = false;
};

constexpr Opening openings[] = {{1.2, 1.6, 0.5, 0.65},        {4.8, 1.6, 0.5, 0.65},
                                {7.5, 1.65, 0.7, 0.6},        {1.2, 3.6, 0.5, 0.55},
                                {4.8, 3.6, 0.5, 0.55},        {3.0, 4.85, 0.35, 0.35},
                                {3.0, 1.05, 0.55, 1.05, true}};

bool is_on_wall(double along, double height) {
  bool inside = false;
  const WallPoint* from = &facade_outline.back();
  for (const WallPoint& to : facade_outline) {
    if ((from->height <= height) != (to.height <= height)) {
      const double share = (height - from->height) / (to.height - from->height);
      inside ^= along < from->along + share * (to.along - from->along);
    }
    from = &to;
  }
  return inside;
}

std::optional<Rgb> target_colour(double along, double height) {
  constexpr double radius = 0.11;
  for (const WallPoint& target : facade_targets) {
    const double x = along - target.along, y = height - target.height;
    if (x * x + y * y < radius * radius) return Rgb::Constant(x * y > 0 ? 20 : 240);
  }
  return std::nullopt;
}

std::optional<Rgb> opening_colour(double along, double height) {
  for (const Opening& opening : openings) {
    const double x = along - opening.along, y = height - opening.height;
    const double inset =
        std::min(opening.half_width - std::abs(x), opening.half_height - std::abs(y));
    if (inset < -0.1) continue;
    if (inset < 0) return Rgb(208, 198, 176) + 8 * smooth_noise(along * 12, height * 12, 1);
    if (opening.is_door) return Rgb(42, 82, 66) * (std::fmod(x + 1.1, 0.1375) < 0.012 ? 0.5F : 1);
    if (inset < 0.05 || std::abs(x) < 0.02 || std::abs(y - 0.15) < 0.02) return Rgb(236, 236, 230);
    return Rgb(58, 76, 98) + float(25 * y) + 10 * smooth_noise(along * 2, height * 2, 2);
  }
  return std::nullopt;
}

Rgb brick_colour(double along, double height) {
  const double course = height / 0.075;
  const double brick = along / 0.225 + (int(course) % 2) / 2.0;
  const float weathering = 1 + 0.1F * smooth_noise(along * 0.8, height * 0.8, 3);
  if (course - int(course) < 0.15 || brick - int(brick) < 0.05)
    return Rgb(190, 182, 168) * weathering;
  return (Rgb(158, 78, 56) + Rgb(22, 16, 10) * cell_noise(int(brick), int(course), 4)) * weathering;
}

}  // namespace

Rgb facade_colour(double along, double height) {
  if (height < 0) return Rgb(112, 116, 98) + 9 * smooth_noise(along * 1.5, height * 5, 5);
  if (!is_on_wall(along, height)) return Rgb(196, 216, 238) - Rgb(7, 4, 1) * float(height);
  if (const auto target = target_colour(along, height)) return *target;
  if (const auto opening = opening_colour(along, height)) return *opening;
  return brick_colour(along, height);
}

}  // namespace recto
