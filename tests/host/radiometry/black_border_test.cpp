#include "host/radiometry/black_border.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/picture.hpp"

namespace recto::test {
namespace {

class BlackBorders : public testing::Test {
 protected:
  static constexpr int width = 600, height = 400;

  // What undistorting a pincushion leaves along the top and the bottom.
  static double arc_depth(double x) { return 24 - 20 * std::pow(2 * x / width - 1, 2); }
  static bool is_in_arcs(int x, int y) { return std::min(y, height - 1 - y) < arc_depth(x); }

  void paint(const std::function<bool(int, int)>& is_black) {
    photo = Picture(width, height, {3, 1}, [&](int x, int y, int channel) {
      return is_black(x, y) ? 0 : 90 + (7 * x + 13 * y + 29 * channel) % 60;
    });
  }

  Picture photo{1, 1, {3, 1}};
  const ReadRegion read = [this](const Rect& region) -> ImageView {
    return photo.view().crop(region);
  };
};

TEST_F(BlackBorders, AreFollowedAlongBothArcsButNotIntoAShadow) {
  paint([](int x, int y) { return is_in_arcs(x, y) || (x > 250 && x < 330 && y < 120); });

  const BlackBorder border(width, height, read);

  EXPECT_TRUE(has_black_edge(width, height, read));
  for (const float x : {10.0F, 150.0F, 290.0F, 480.0F, 590.0F}) {
    const auto depth = float(arc_depth(x));
    for (const auto& [y, is_near] : {std::pair(depth, true), {depth + 6, false}}) {
      EXPECT_EQ(border.is_near(x, y, 0), is_near) << x << " " << y;
      EXPECT_EQ(border.is_near(x, height - 1 - y, 0), is_near) << x << " " << y;
    }
    EXPECT_TRUE(border.is_near(x, depth + 10, 10));
  }
  EXPECT_FALSE(border.is_near(0, 200, 0));
}

TEST_F(BlackBorders, IncludeTheStraightBarsOfAWeakLens) {
  paint([](int x, int) { return x < 6 || x >= width - 6; });

  const BlackBorder border(width, height, read);

  EXPECT_TRUE(border.is_near(5, 200, 0) && border.is_near(width - 6, 30, 0));
  EXPECT_FALSE(border.is_near(10, 200, 0) || border.is_near(300, 0, 0));
}

TEST_F(BlackBorders, AreNotTheNightSkyThoughItEndsInAnArc) {
  paint([](int x, int y) { return y < 4 * arc_depth(x); });

  EXPECT_TRUE(has_black_edge(width, height, read));
  EXPECT_TRUE(BlackBorder(width, height, read).empty());
}

TEST_F(BlackBorders, AreNotADarkWindow) {
  paint([](int x, int y) { return std::hypot(x - 300, y - 200) < 150; });

  EXPECT_FALSE(has_black_edge(width, height, read));
  EXPECT_TRUE(BlackBorder(width, height, read).empty());
}

}  // namespace
}  // namespace recto::test
