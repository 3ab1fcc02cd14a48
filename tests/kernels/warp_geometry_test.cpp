#include <algorithm>
#include <vector>

#include "tests/kernels/backends.hpp"
#include "tests/kernels/warp_scenes.hpp"

namespace recto::test {
namespace {

using WarpGeometry = OnEveryBackend;
RUN_ON_EVERY_BACKEND(WarpGeometry);

// Each pixel holds 100 times its own position, so a warped pixel says where it was taken from.
Picture position_ramps(int width, int height) {
  return {width, height, rgb16, [](int x, int y, int c) { return 100.0 * (c == 0 ? x : y); }};
}

double worst_position_error_px(const Picture& result, const WarpTile& tile, double photo_x = 0) {
  double worst = 0;
  for (int row = 0; row < result.height(); ++row) {
    for (int column = 0; column < result.width(); ++column) {
      const auto [x, y] = closed_form(tile.mapping, tile.x + column, tile.y + row);
      worst = std::max(worst, std::hypot(photo_x + result.at(column, row, 0) / 100.0 - x,
                                         result.at(column, row, 1) / 100.0 - y));
    }
  }
  return record_worst("position_px", worst);
}

TEST_P(WarpGeometry, TakesEachPixelFromWhereHomographyAndLensPutIt) {
  for (const Filter filter : {Filter::cubic, Filter::linear}) {
    const WarpTile tile{.mapping = oblique_view(), .filter = filter};
    const Picture result = warped(backend(), position_ramps(640, 480), tile, 300, 200, rgb16);
    EXPECT_LT(worst_position_error_px(result, tile), 0.05);
  }
}

TEST_P(WarpGeometry, KeepsPositionsAtEveryShrinkAndTurn) {
  const Picture photo = position_ramps(640, 640);
  for (const double shrink : {1.05, 1.15, 1.3, 1.5, 1.8, 2.4, 3.7}) {
    for (const double angle : {0.02, 0.7, 2.5}) {
      const WarpTile tile{.mapping = scaled_view(shrink, 0.4 + shrink / 2, angle, 640, 60)};
      EXPECT_LT(worst_position_error_px(warped(backend(), photo, tile, 60, 60, rgb16), tile), 0.05)
          << "shrink " << shrink << ", angle " << angle;
    }
  }
}

TEST_P(WarpGeometry, IsRightFarPastPixel32767InBothImages) {
  const Picture part = position_ramps(640, 480);
  Picture result(500, 40, rgb16);
  const WarpTile tile{.mapping = {.homography = {0.7, 0.01, -2200, 0.002, 0.8, -36100, 1e-7, 0, 1}},
                      .pixels = result.view(),
                      .x = 90'100,
                      .y = 45'000};

  backend().warp({part.view(), 60'700, 0, 70'000, 480}, tile);

  EXPECT_LT(worst_position_error_px(result, tile, 60'700), 0.05);
}

TEST_P(WarpGeometry, TilesJoinWithoutASeam) {
  const Picture photo(640, 480, rgb8, [](int x, int y, int c) { return 255 * noise(x, y, c); });
  const Picture whole = warped(backend(), photo, {.mapping = oblique_view()}, 300, 200, rgb8);

  Picture pieced(300, 200, rgb8);
  for (const Rect part : {Rect{0, 0, 136, 77}, Rect{136, 0, 164, 77}, Rect{0, 77, 300, 123}}) {
    backend().warp(
        {photo.view(), 0, 0, 640, 480},
        {.mapping = oblique_view(), .pixels = pieced.view().crop(part), .x = part.x, .y = part.y});
  }
  EXPECT_EQ(pieced.distance_to(whole), 0);
}

TEST_P(WarpGeometry, ShowsNothingOutsideThePhoto) {
  const Picture photo(20, 10, rgb8, [](int, int, int c) { return 50 + c; });
  const WarpTile tile{.mapping = {.homography = {1, 0, -5.25, 0, 1, -3.25, 0, 0, 1}},
                      .background = {1, 0, 0.2F}};

  const Picture clear = warped(backend(), photo, tile, 33, 17, rgba8);
  const Picture filled = warped(backend(), photo, tile, 33, 17, rgb8);

  const auto shown = [](int x, int y) { return x >= 5 && x < 25 && y >= 3 && y < 13; };
  EXPECT_EQ(0, clear.distance_to({33, 17, rgba8, [&](int x, int y, int c) {
                                    return shown(x, y) ? (c == 3 ? 255 : 50 + c) : 0;
                                  }}));
  EXPECT_EQ(0, filled.distance_to({33, 17, rgb8, [&](int x, int y, int c) {
                                     return shown(x, y) ? 50 + c : 255 * tile.background[c];
                                   }}));
}

TEST_P(WarpGeometry, ShowsNothingBehindTheCameraOrPastTheLensFold) {
  const Picture photo(64, 64, grey8, [](int, int, int) { return 200; });
  // At column 40 the divisor is -1, and the quotients alone would land on pixel (10, 10).
  const WarpTile behind{.mapping = {.homography = {0, 0, -10, 0, 0, -10, -0.05, 0, 1}}};
  // r (1 - r^2 / 4) is back at zero for r = 2, which is column 40.
  const WarpTile folded{
      .mapping = {.homography = {0.05, 0, 0, 0, 0.05, 0, 0, 0, 1},
                  .lens = with_fold_limit({.fx = 20, .fy = 20, .cx = 32, .cy = 32, .k1 = -0.25})}};

  EXPECT_EQ(warped(backend(), photo, behind, 48, 1, {2, 1}).at(40, 0, 1), 0);
  EXPECT_EQ(warped(backend(), photo, folded, 48, 1, {2, 1}).at(40, 0, 1), 0);
  EXPECT_EQ(warped(backend(), photo, folded, 48, 1, {2, 1}).at(10, 0, 1), 255);
}

TEST_P(WarpGeometry, ShowsOnlyTheSpansOfThePerimeter) {
  const Picture photo(600, 8, grey8, [](int x, int, int) { return 1 + x % 200; });
  const std::vector<ColumnSpan> spans{{0, 9}, {3, 5}, {13, 14}, {250, 530}, {590, 900}};
  const std::vector<int> row_starts{1, 4, 4, 5};
  const WarpTile tile{
      .x = 2, .y = 4, .spans = spans.data(), .row_starts = row_starts.data(), .background = {}};

  const Picture result = warped(backend(), photo, tile, 597, 3, grey8);

  EXPECT_EQ(0, result.distance_to({597, 3, grey8, [](int x, int y, int) {
                                     const int c = x + 2;
                                     const bool first =
                                         c == 3 || c == 4 || c == 13 || (c >= 250 && c < 530);
                                     return (y == 0 && first) || (y == 2 && c >= 590) ? 1 + c % 200
                                                                                      : 0;
                                   }}));
}

// Both cross a GPU's bus in many stages, and the rows of the second are each longer than one.
TEST_P(WarpGeometry, CopiesEveryPixelOfALargeOrVeryWidePhoto) {
  for (const auto& [width, height] : {std::pair{1500, 1300}, {600'000, 2}}) {
    const Picture photo(width, height, {4, 2}, [](int x, int y, int c) {
      return c == 3 ? 65535 : 65535 * noise(x, y, c);
    });
    const WarpTile tile{.filter = Filter::nearest};

    EXPECT_EQ(warped(backend(), photo, tile, width, height, {4, 2}).distance_to(photo), 0);
  }
}

}  // namespace
}  // namespace recto::test
