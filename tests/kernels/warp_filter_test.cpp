#include <numbers>
#include <set>
#include <thread>

#include "tests/kernels/backends.hpp"
#include "tests/kernels/warp_scenes.hpp"

namespace recto::test {
namespace {

using WarpFilter = OnEveryBackend;
RUN_ON_EVERY_BACKEND(WarpFilter);

constexpr double stripe_sd = 100 / std::numbers::sqrt2;

// The grey changes along `angle`, with amplitude 100.
Picture stripes(double period_px, double angle) {
  return {700, 700, grey8, [=](int x, int y, int) {
            const double along = x * std::cos(angle) + y * std::sin(angle);
            return 128 + 100 * std::sin(2 * std::numbers::pi * along / period_px);
          }};
}

double sd_after(Backend& backend, const Picture& photo, double along, double across, double angle) {
  constexpr int side = 81;  // Ten whole periods of the wide stripes.
  const WarpTile tile{.mapping = scaled_view(along, across, angle, photo.width(), side)};
  const Picture result = warped(backend, photo, tile, side, side, grey8);
  double squares = 0;
  for (int i = 0; i < side * side; ++i) squares += std::pow(result.at(i % side, i / side) - 128, 2);
  return std::sqrt(squares / (side * side));
}

TEST_P(WarpFilter, ShrinkingRemovesFineStripesAndKeepsWideOnes) {
  for (const double angle : {0.0, 0.4, std::numbers::pi / 4, std::numbers::pi / 2}) {
    const double left = sd_after(backend(), stripes(3.1, angle), 1 / 0.27, 1 / 0.27, 0);
    const double kept = sd_after(backend(), stripes(30, angle), 1 / 0.27, 1 / 0.27, 0) / stripe_sd;
    EXPECT_LE(record_worst("sd_left", left), 3) << "angle " << angle;
    EXPECT_LE(record_worst("contrast_lost", 1 - kept), 0.1) << "angle " << angle;
  }
}

TEST_P(WarpFilter, AnObliqueViewIsFilteredOnlyAlongItsShrink) {
  for (const double angle : {0.0, 0.3, std::numbers::pi / 4, 1.3, std::numbers::pi / 2}) {
    EXPECT_LE(sd_after(backend(), stripes(3.1, angle), 1 / 0.27, 1, angle), 3) << angle;
    // Widening both ways would leave a fifth of these.
    EXPECT_GE(sd_after(backend(), stripes(6, angle + std::numbers::pi / 2), 1 / 0.27, 1, angle),
              0.93 * stripe_sd)
        << angle;
  }
}

TEST_P(WarpFilter, LeavesAnUnmovedPhotoAsItIsInEveryFormat) {
  for (const int channels : {1, 2, 3, 4}) {
    for (const int sample_bytes : {1, 2}) {
      const PixelFormat format{channels, sample_bytes};
      const Picture photo(70, 9, format, [&](int x, int y, int c) {
        return 1 + (format.max_value() - 1) * noise(x, y, c);
      });
      for (const Filter filter : {Filter::cubic, Filter::linear, Filter::nearest}) {
        EXPECT_EQ(warped(backend(), photo, {.filter = filter}, 70, 9, format).distance_to(photo), 0)
            << channels << " channels of " << sample_bytes << " bytes";
      }
    }
  }
}

TEST_P(WarpFilter, ThreadsThatCallAtOnceEachGetTheirOwnPhoto) {
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int thread = 0; thread < 6; ++thread) {
    threads.emplace_back([this, thread] {
      const Picture photo(70, 9, rgb8,
                          [&](int x, int y, int c) { return 255 * noise(x, y, c + 3 * thread); });
      for (int call = 0; call < 10; ++call) {
        EXPECT_EQ(warped(backend(), photo, {}, 70, 9, rgb8).distance_to(photo), 0) << thread;
      }
    });
  }
}

TEST_P(WarpFilter, HalfwayBetweenPixelsHasCatmullRomsWeights) {
  const Picture photo(40, 8, grey8, [](int x, int, int) { return x == 10 ? 200 : 40; });
  const WarpTile tile{.mapping = {.homography = {1, 0, 0.5, 0, 1, 0, 0, 0, 1}}};

  const Picture result = warped(backend(), photo, tile, 30, 8, grey8);

  EXPECT_EQ(result.at(8, 3), 40 - 160 / 16);
  EXPECT_EQ(result.at(9, 3), 40 + 160 * 9 / 16);
  EXPECT_EQ(result.at(10, 3), 40 + 160 * 9 / 16);
  EXPECT_EQ(result.at(11, 3), 40 - 160 / 16);
}

TEST_P(WarpFilter, OvershootIsClippedNotWrapped) {
  const Picture photo(40, 8, grey8, [](int x, int, int) { return x < 10 ? 0 : 255; });
  const WarpTile tile{.mapping = {.homography = {1, 0, 0.5, 0, 1, 0, 0, 0, 1}}};

  const Picture result = warped(backend(), photo, tile, 30, 8, grey8);

  EXPECT_EQ(result.at(8, 3), 0);
  EXPECT_EQ(result.at(10, 3), 255);
}

TEST_P(WarpFilter, NearestInventsNoColour) {
  const Picture drawing(640, 480, rgb8,
                        [](int x, int y, int c) { return (x / 3 + y / 5) % 3 == c ? 201 : 17; });
  const WarpTile tile{.mapping = oblique_view(), .filter = Filter::nearest};

  const Picture result = warped(backend(), drawing, tile, 300, 200, rgb8);

  std::set<std::array<int, 3>> colours;
  for (int i = 0; i < 300 * 200; ++i) {
    const int x = i % 300, y = i / 300;
    colours.insert({result.at(x, y, 0), result.at(x, y, 1), result.at(x, y, 2)});
  }
  EXPECT_EQ(colours, (std::set<std::array<int, 3>>{{201, 17, 17}, {17, 201, 17}, {17, 17, 201}}));
}

TEST_P(WarpFilter, TheColourUnderTransparencyDoesNotBleed) {
  const Picture photo(40, 8, rgba8, [](int x, int, int c) {
    return x < 10 ? std::array{255, 0, 0, 0}[c] : std::array{0, 0, 180, 255}[c];
  });
  const WarpTile tile{.mapping = {.homography = {1, 0, 0.5, 0, 1, 0, 0, 0, 1}}};

  const Picture kept = warped(backend(), photo, tile, 30, 8, rgba8);
  const Picture on_white = warped(backend(), photo, tile, 30, 8, rgb8);

  EXPECT_EQ(kept.at(9, 3, 0), 0);
  EXPECT_EQ(kept.at(9, 3, 2), 180);
  EXPECT_NEAR(kept.at(9, 3, 3), 127.5, 0.5);
  EXPECT_NEAR(on_white.at(9, 3, 2), (180 + 255) / 2.0, 0.5);
  EXPECT_EQ(on_white.at(3, 3, 1), 255);
}

TEST_P(WarpFilter, SixteenBitsBecomeEightByScaling) {
  const Picture photo(256, 2, grey16, [](int x, int, int) { return 257 * x; });
  const Picture expected(256, 2, grey8, [](int x, int, int) { return x; });
  EXPECT_EQ(warped(backend(), photo, {}, 256, 2, grey8).distance_to(expected), 0);
}

TEST_P(WarpFilter, ASinglePixelFillsAnEnlargement) {
  const Picture photo(1, 1, rgb8, [](int, int, int c) { return 10 * c; });
  const WarpTile tile{.mapping = scaled_view(0.05, 0.05, 0.3, 1, 9)};
  EXPECT_EQ(
      0, warped(backend(), photo, tile, 9, 9, rgb8).distance_to({9, 9, rgb8, [](int, int, int c) {
                                                                   return 10 * c;
                                                                 }}));
}

// Bytes have fixed-point kernels of their own, for what is wholly inside the photo and hardly
// shrinks.
TEST_P(WarpFilter, BytesAreWithinALevelOfDoublesAtEveryTurn) {
  const auto weight = [](Filter filter, double offset) {
    const double t = std::abs(offset);
    if (filter == Filter::linear) return std::max(1 - t, 0.0);
    return t < 1 ? 1.5 * t * t * t - 2.5 * t * t + 1 : -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2;
  };
  for (const PixelFormat format : {grey8, rgb8}) {
    const Picture photo(701, 701, format, [](int x, int y, int c) { return 255 * noise(x, y, c); });
    for (const double angle : {0.0, 0.02, -0.11, 0.8, 1.57, 3.1, 4.2}) {
      for (const Filter filter : {Filter::cubic, Filter::linear}) {
        WarpTile tile{scaled_view(1.04, 0.7, angle, 701, 520), filter, {}, 3, 200};
        tile.mapping.homography[6] = 1e-5;
        const Picture expected(500, 6, format, [&](int column, int row, int c) {
          const auto [x, y] = closed_form(tile.mapping, tile.x + column, tile.y + row);
          double sum = 0;
          for (int i = 0; i < 16; ++i) {
            const int tap_x = int(x) - 1 + i % 4, tap_y = int(y) - 1 + i / 4;
            sum +=
                weight(filter, tap_x - x) * weight(filter, tap_y - y) * photo.at(tap_x, tap_y, c);
          }
          return std::clamp(sum, 0.0, 255.0);
        });
        EXPECT_LE(warped(backend(), photo, tile, 500, 6, format).distance_to(expected), 1) << angle;
      }
    }
  }
}

TEST_P(WarpFilter, APlaneOfBytesIsTheSameFromTheLeastWindowAndUpToThePhotosEdge) {
  const Picture photo(300, 40, grey8, [](int x, int y, int) { return 255 * noise(x, y, 0); });
  const WarpTile tile{.mapping = {.homography = {1, 0, -0.25, 0.04, 1, -0.25, 0, 0, 1}}};
  const Picture whole = warped(backend(), photo, tile, 200, 28, grey8);
  in_plain_code([&](Backend& plain) {
    EXPECT_LE(whole.distance_to(warped(plain, photo, tile, 200, 28, grey8)), 1);
  });

  Picture part(40, 4, grey8);
  const Picture window(photo.view().crop({102, 12, 44, 10}));
  backend().warp({window.view(), 102, 12, 300, 40},
                 {.mapping = tile.mapping, .pixels = part.view(), .x = 104, .y = 10});
  EXPECT_EQ(part.distance_to(Picture(whole.view().crop({104, 10, 40, 4}))), 0);
}

TEST_P(WarpFilter, AgreesWithTheOtherBackendsToOneGreyLevel) {
  for (const PixelFormat format : {grey8, rgb8, rgba8, rgb16}) {
    const Picture photo(640, 480, format, [&](int x, int y, int c) {
      return format.max_value() * (c == 3 ? 0.5 + noise(x, y, c) / 2 : noise(x, y, c));
    });
    const PixelFormat eight_bits{format.channels, 1};
    // The last view runs over the photo's edges with a wide filter.
    for (const PhotoMapping& view : {oblique_view(), scaled_view(1.3, 0.9, 0.5, 480, 200),
                                     scaled_view(6.1, 2.3, 0.5, 480, 200)}) {
      for (const Filter filter : {Filter::cubic, Filter::linear}) {
        const WarpTile tile{.mapping = view, .filter = filter};
        const Picture found = warped(backend(), photo, tile, 300, 120, eight_bits);
        in_plain_code([&](Backend& plain) {
          const int levels = found.distance_to(warped(plain, photo, tile, 300, 120, eight_bits));
          EXPECT_LE(record_worst("levels", levels), 1);
        });
      }
    }
  }
}

}  // namespace
}  // namespace recto::test
