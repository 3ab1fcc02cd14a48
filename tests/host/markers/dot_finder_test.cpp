#include "host/markers/unlabelled/dot_finder.hpp"

#include <gtest/gtest.h>

#include <random>

#include "tests/support/discs.hpp"
#include "tests/support/picture.hpp"

namespace recto {
namespace {

using test::Disc;

class DotFinder : public testing::Test {
 protected:
  // On an uneven ground, with two grey levels of noise.
  GreyLevels photograph(const std::vector<Disc>& discs, PixelFormat format = {1, 1},
                        double rise = 180) {
    const test::Picture picture(400, 300, format, [&](int x, int y, int) {
      const double level = 15 + 0.05 * x + rise * test::disc_cover(discs, x, y) + noise_(engine_);
      return level * (format.sample_bytes == 1 ? 1 : 16);
    });
    return grey_levels(picture.view());
  }

  static const FoundDot& nearest(const FoundDots& found, const Disc& disc) {
    return *std::ranges::min_element(found.dots, {},
                                     [&](const auto& dot) { return residual(dot, disc); });
  }
  static double residual(const FoundDot& dot, const Disc& disc) {
    return std::hypot(dot.x_px - disc.x, dot.y_px - disc.y);
  }

 private:
  std::mt19937 engine_{1};
  std::normal_distribution<double> noise_{0, 2};
};

TEST_F(DotFinder, CentresDiscsOfAnySizeAndDepthWithinATwentiethOfAPixel) {
  std::vector<Disc> discs;
  for (int row = 0; row < 7; ++row) {
    for (int column = 0; column < 9; ++column) {
      discs.push_back({30 + 41.13 * column + 0.29 * row, 25 + 40.37 * row + 0.11 * column,
                       3 + 0.25 * double(discs.size())});
    }
  }
  for (const PixelFormat format : {PixelFormat{1, 1}, PixelFormat{4, 2}}) {
    const FoundDots found = find_dots(photograph(discs, format), {});

    ASSERT_EQ(found.dots.size(), discs.size());
    double squares = 0;
    for (const Disc& disc : discs) {
      squares += std::pow(residual(nearest(found, disc), disc), 2);
      EXPECT_NEAR(nearest(found, disc).diameter_px, disc.diameter, 0.5);
    }
    const double rms_px = std::sqrt(squares / double(discs.size()));
    RecordProperty("rms_px_" + std::to_string(format.sample_bytes), std::to_string(rms_px));
    EXPECT_LT(rms_px, 0.05);
  }
}

TEST_F(DotFinder, LeavesOutWhatIsTooSmallTooLargeMergedOrCutOff) {
  const std::vector<Disc> discs{{50, 50, 10},  {100, 50, 3},  {200, 150, 30},
                                {300, 50, 10}, {308, 52, 10}, {2, 200, 10}};

  const FoundDots found =
      find_dots(photograph(discs), {.min_diameter_px = 5, .max_diameter_px = 25});

  ASSERT_EQ(found.dots.size(), 1);
  EXPECT_LT(residual(found.dots[0], discs[0]), 0.05);
  EXPECT_EQ(std::tie(found.wrong_size, found.not_round, found.cut_off), std::tuple(2, 1, 1));
}

TEST_F(DotFinder, PartsDotsWhoseHalosTouch) {
  const Disc left{100.3, 80.6, 6}, right{110.1, 82.2, 6};
  const test::Picture picture(200, 160, {1, 1}, [&](int x, int y, int) {
    const auto glow = [&](const Disc& at) {
      return std::exp(-std::pow(std::hypot(x - at.x, y - at.y), 2) / 10);
    };
    return 220 * (glow(left) + glow(right));
  });

  const FoundDots found = find_dots(grey_levels(picture.view()), {});

  ASSERT_EQ(found.dots.size(), 2);
  for (const Disc& disc : {left, right}) EXPECT_LT(residual(nearest(found, disc), disc), 0.1);
}

TEST_F(DotFinder, FindsDotsThatRiseOnlyFourTimesTheNoise) {
  std::vector<Disc> discs;
  for (int place = 0; place < 48; ++place) {
    discs.push_back({30 + 45.13 * (place % 8), 30 + 45.37 * (place >> 3), 5});
  }

  const FoundDots found = find_dots(photograph(discs, {1, 1}, 8), {});

  ASSERT_GE(found.dots.size(), discs.size());
  EXPECT_LE(found.dots.size(), discs.size() + 2);
  for (const Disc& disc : discs) EXPECT_LT(residual(nearest(found, disc), disc), 0.7);
}

TEST_F(DotFinder, MasksAFixedReflectionAndFindsNothingInNoise) {
  const Disc reflection{200, 100, 8}, marker{120.4, 210.7, 8}, passing{207, 100, 8};
  BackdropBuilder builder;
  builder.add(GreyLevels::Zero(300, 400));
  for (int frame = 0; frame < 6; ++frame)
    builder.add(photograph({reflection, {50.0 + 20 * frame, 60, 8}}));
  const Backdrop backdrop = builder.finish({});

  const FoundDots found = find_dots(photograph({reflection, marker, passing}), {}, &backdrop);

  EXPECT_EQ(backdrop.masked_dots, 1);
  ASSERT_EQ(found.dots.size(), 1);
  EXPECT_LT(residual(found.dots[0], marker), 0.05);
  EXPECT_TRUE(find_dots(photograph({}), {}).dots.empty());
  EXPECT_TRUE(find_dots(GreyLevels::Zero(1, 1), {}).dots.empty());
}

}  // namespace
}  // namespace recto
