#include "host/radiometry/gains.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/host/surface/site_wall.hpp"

namespace recto::test {
namespace {

// Three photos in a row, of which the outer two share nothing.
class Gains : public testing::Test {
 protected:
  void photograph(const std::function<float(int photo, int x, int y)>& scene) {
    for (int photo = 0; photo < 3; ++photo) {
      wall.add_photo(
          photo,
          [&](int x, int y) -> Eigen::Array3f {
            return (exposures[photo] * scene(photo, x, y)).min(1);
          },
          [&](int x, int) { return x >= 15 * photo && x < 15 * photo + 30; });
    }
  }

  static float stone(int /*photo*/, int x, int y) {
    return 0.2F + 0.02F * float((7 * x + 3 * y) % 11);
  }

  // The largest relative difference from an exposure that all photos are to have.
  float error_from(const Eigen::Array3f& common, std::optional<int> reference = {}) const {
    const std::vector<Eigen::Array3f> gains = solve_gains(wall.sites, 3, reference);
    float error = 0;
    for (int photo = 0; photo < 3; ++photo) {
      error = std::max(error, (gains[photo] * exposures[photo] / common - 1).abs().maxCoeff());
    }
    return error;
  }

  // The prior weighs 0.01 against 150 sites.
  static constexpr float tolerance = 3e-4F;
  const std::array<Eigen::Array3f, 3> exposures{{{1, 1, 1}, {0.5F, 0.6F, 0.7F}, {2, 1.5F, 1.2F}}};
  SiteWall wall{60, 10};
};

TEST_F(Gains, BringEveryExposureAndWhiteBalanceToTheirGeometricMean) {
  photograph(stone);

  EXPECT_LT(error_from((exposures[0] * exposures[1] * exposures[2]).pow(1 / 3.0F)), tolerance);
}

TEST_F(Gains, LeaveTheReferenceAsItIs) {
  photograph(stone);

  EXPECT_LT(error_from(exposures[2], 2), tolerance);
}

TEST_F(Gains, IgnoreAShadowOverAThirdOfTheOverlap) {
  photograph([](int photo, int x, int y) {
    return stone(photo, x, y) / (photo == 1 && y < 3 ? 2.0F : 1);
  });

  EXPECT_LT(error_from(exposures[0], 0), tolerance);
}

TEST_F(Gains, IgnoreClippedHighlightsThoughTheyAreMostOfTheOverlap) {
  photograph([](int photo, int x, int y) { return y < 6 ? 0.9F : stone(photo, x, y); });

  EXPECT_LT(error_from(exposures[0], 0), tolerance);
}

TEST_F(Gains, AreOneForAPhotoThatSharesNothing) {
  photograph(stone);

  EXPECT_TRUE(solve_gains(wall.sites, 4)[3].isOnes());
}

// Both photos see all of a long strip, and each is chosen for one half of it.
SiteWall levelled_strip(float left, float right) {
  SiteWall strip(240, 2);
  strip.add_photo(0, plain(left));
  strip.add_photo(1, plain(right));
  strip.for_each([](int x, int, Site& site) { site.chosen_photo = x < 120 ? 0 : 1; });
  level_seams(strip.lattice, strip.sites);
  return strip;
}

TEST(SeamLevelling, SharesAStepBetweenBothSidesAndFadesOver24Sites) {
  SiteWall strip = levelled_strip(0.4F, 0.5F);
  const auto correction = [&](int x) { return std::log(strip.at(x, 0).views()[x / 120].gain[0]); };
  const double step = std::log(0.5 / 0.4);

  EXPECT_NEAR(correction(119), -correction(120), 1e-3);
  EXPECT_NEAR(correction(119) - correction(120), step, 0.1 * step);
  EXPECT_NEAR(correction(119 - 24) / correction(119), std::exp(-1), 0.01);
  EXPECT_NEAR(correction(0), 0, 0.01 * step);
}

TEST(SeamLevelling, MakesTheOtherViewsLookLikeTheChosenOne) {
  SiteWall strip = levelled_strip(0.4F, 0.5F);

  for (const int x : {20, 100, 140, 220}) {
    const auto views = strip.at(x, 1).views();
    EXPECT_NEAR(views[0].equalised()[2] / views[1].equalised()[2], 1, 0.025) << x;
  }
}

TEST(SeamLevelling, DoesNotSmearAThingThatOnlyOnePhotoShows) {
  SiteWall strip = levelled_strip(0.5F, 0.1F);

  EXPECT_NEAR(strip.at(119, 0).views()[0].gain[0], 1, 0.05);
}

}  // namespace
}  // namespace recto::test
