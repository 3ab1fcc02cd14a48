#include "host/radiometry/patch_shift.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

namespace recto {
namespace {

using Brightness = std::function<double(double, double)>;

// Waves of 6 to 12 pixels in every direction, which repeat nowhere near.
double gravel(double x, double y) {
  double sum = 0;
  for (int wave = 0; wave < 40; ++wave) {
    const double along = x * std::cos(2.4 * wave) + y * std::sin(2.4 * wave);
    sum += std::sin(along * (0.5 + wave / 80.0) + wave * wave);
  }
  return 0.5 + sum / 80;
}

// Centred on (x, y).
Eigen::ArrayXXf square_of(const Brightness& brightness, int side, double x = 0, double y = 0) {
  return Eigen::ArrayXXf::NullaryExpr(side, side, [&](Eigen::Index i, Eigen::Index j) {
    return float(brightness(x + double(i) - side / 2.0, y + double(j) - side / 2.0));
  });
}

TEST(PatchShift, IsFoundToAFractionOfAPixelUnderAnotherExposure) {
  for (const Eigen::Vector2f& truth : {Eigen::Vector2f(0, 0), {2.3F, -4.6F}, {-5.5F, 0.25F}}) {
    const Eigen::ArrayXXf patch = 0.1F + 0.5F * square_of(gravel, 24, truth.x(), truth.y());

    const PatchShift found = patch_shift(patch, square_of(gravel, 40));

    EXPECT_LT((found.px - truth).norm(), 0.2) << truth.transpose();
    EXPECT_GT(found.correlation, 0.9);
    EXPECT_GT(found.lead, 0.3);
    EXPECT_EQ(found.correlation_in_place > 0.9, truth.isZero());
  }
}

TEST(PatchShift, HasNoLeadInARepeatingPattern) {
  const Brightness bricks = [](double x, double y) { return gravel(std::fmod(x + 60, 6), y); };

  const PatchShift found = patch_shift(square_of(bricks, 24), square_of(bricks, 40));

  EXPECT_NEAR(found.correlation, 1, 1e-3);
  EXPECT_NEAR(found.lead, 0, 1e-3);
}

TEST(PatchShift, TellsOnlyTheShiftAcrossAStraightEdge) {
  const Brightness lines = [](double x, double) { return gravel(x, 0); };

  const PatchShift found = patch_shift(square_of(lines, 24, 3), square_of(lines, 40));

  EXPECT_NEAR(found.px.x(), 3, 0.1);
  EXPECT_NEAR(found.lead, 0, 1e-3);
  EXPECT_GT(found.lead_along, 0.1);
}

TEST(PatchShift, FindsNothingWhereEveryPlaceMeetsTheUnknown) {
  Eigen::ArrayXXf window = square_of(gravel, 40);
  window(20, 20) = -1;

  const PatchShift found = patch_shift(square_of(gravel, 24), window);

  EXPECT_EQ(found.correlation, -1);
  EXPECT_EQ(found.lead, 0);
}

}  // namespace
}  // namespace recto
