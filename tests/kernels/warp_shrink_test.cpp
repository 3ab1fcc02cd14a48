#include <algorithm>
#include <numbers>

#include "kernels/shared/filters.hpp"
#include "kernels/shared/warp_plan.hpp"
#include "tests/kernels/backends.hpp"
#include "tests/kernels/warp_scenes.hpp"

namespace recto::test {
namespace {

using WarpShrink = OnEveryBackend;
RUN_ON_EVERY_BACKEND(WarpShrink);

// The Fourier transform of the Catmull-Rom cubic (Keys 1981), at so many periods a pixel.
double cubic_response(double frequency) {
  const double x = std::numbers::pi * frequency;
  const auto sinc = [](double angle) { return std::sin(angle) / angle; };
  return sinc(x) * sinc(x) * (3 * sinc(x) * sinc(x) - 2 * sinc(2 * x));
}

// Of the widened cubic on sampled stripes, which also passes a little of their mirror images.
double widened_response(double frequency, double shrink) {
  return std::hypot(cubic_response(frequency * shrink), cubic_response((1 - frequency) * shrink));
}

TEST_P(WarpShrink, RespondsLikeTheWidenedCubicAtEveryFrequency) {
  for (const double shrink : {1.27, 1.43, 1.61, 2.03, 2.71, 3.37, 6.11}) {
    for (const double of_nyquist : {0.23, 0.61, 0.87, 1.19, 1.47, 1.93, 2.9}) {
      const double frequency = of_nyquist / 2 / shrink;
      if (frequency > 0.48) continue;
      for (const bool runs_down : {false, true}) {
        const int length = 200, side = int(length * shrink) + 60, breadth = int(8 * shrink);
        const Picture photo(runs_down ? breadth : side, runs_down ? side : breadth, grey16,
                            [&](int x, int y, int) {
                              const double turns = frequency * (runs_down ? y : x);
                              return 32768 + 20000 * std::sin(2 * std::numbers::pi * turns);
                            });
        const double left = runs_down ? 1 : 30, top = runs_down ? 30 : 1;
        const WarpTile tile{.mapping = {.homography = {shrink, 0, left, 0, shrink, top, 0, 0, 1}}};
        const Picture result =
            warped(backend(), photo, tile, runs_down ? 1 : length, runs_down ? length : 1, grey16);
        double squares = 0;
        for (int i = 0; i < length; ++i)
          squares += std::pow(result.at(runs_down ? 0 : i, runs_down ? i : 0) - 32768, 2);
        const double excess =
            std::sqrt(2 * squares / length) / 20000 - widened_response(frequency, shrink);
        // Less of what the output cannot hold is no fault.
        EXPECT_LT(of_nyquist < 1 ? record_worst("off_in_pass_band", std::abs(excess))
                                 : record_worst("more_in_stop_band", excess),
                  0.05)
            << "shrink " << shrink << ", " << of_nyquist << (runs_down ? " down" : " across");
      }
    }
  }
}

TEST_P(WarpShrink, KeepsAFlatColourExactlyUpToThePhotosEdge) {
  for (const int channels : {1, 2, 3, 4}) {
    for (const int sample_bytes : {1, 2}) {
      const PixelFormat format{channels, sample_bytes};
      const auto colour = [&](int, int, int c) {
        return c == format.colours() ? format.max_value()
                                     : std::array{201, 0, format.max_value()}[c];
      };
      const Picture photo(120, 120, format, colour);
      for (const double shrink : {1.3, 3.0, 11.0}) {
        const int side = int(120 / shrink);
        const WarpTile tile{.mapping = scaled_view(shrink, shrink, 0, 120, side)};
        EXPECT_EQ(0, warped(backend(), photo, tile, side, side, format)
                         .distance_to({side, side, format, colour}))
            << channels << " channels of " << sample_bytes << " bytes, shrink " << shrink;
      }
    }
  }
}

TEST_P(WarpShrink, TheColourUnderTransparencyDoesNotBleed) {
  const Picture photo(120, 40, rgba8, [](int x, int, int c) {
    return x < 60 ? std::array{255, 0, 0, 0}[c] : std::array{0, 0, 180, 255}[c];
  });
  const WarpTile tile{.mapping = {.homography = {3, 0, 2.5, 0, 3, 2.5, 0, 0, 1}}};

  const Picture result = warped(backend(), photo, tile, 38, 10, rgba8);

  EXPECT_EQ(result.at(19, 5, 0), 0);
  EXPECT_NEAR(result.at(19, 5, 2), 180, 1);
  EXPECT_NEAR(result.at(19, 5, 3), 127.5, 1);
}

// A floor that runs to its horizon, with the sky above.
PhotoMapping view_to_the_horizon() {
  return {.homography = {1, 1.6, -100, 0, 2, -40, 0, 0.008, -0.05}};
}

TEST(WarpPlan, CoversATileOnceAndGivesEachKindOfPlaceItsMethod) {
  const Rect tile{40, 3, 300, 300};
  const WarpPlan plan =
      plan_warp(for_kernel(view_to_the_horizon()), Filter::cubic, {{}, 0, 0, 400, 300}, tile);

  std::vector<int> covers(tile.area());
  std::array<int, 3> methods{};
  for (const WarpBlock& block : plan.blocks) {
    ++methods[int(block.method)];
    for (int i = 0; i < block.area.area(); ++i) {
      const int x = block.area.x + i % block.area.width, y = block.area.y + i / block.area.width;
      ++covers.at((y - tile.y) * tile.width + x - tile.x);
    }
  }
  EXPECT_EQ(std::ranges::count(covers, 1), tile.area());
  EXPECT_GT(std::ranges::min(methods), 0);
}

TEST_P(WarpShrink, FollowsEachPixelsOwnFootprintUpToAHorizon) {
  const Picture photo(400, 300, grey8, [](int x, int y, int) {
    return 128 + 60 * std::sin(x / 9.0 + y / 14.0) + 40 * (noise(x, y, 0) - 0.5);
  });
  const WarpTile tile{.mapping = view_to_the_horizon()};
  const KernelMapping mapping = for_kernel(tile.mapping);
  const WarpSource source{photo.view(), 0, 0, 400, 300};
  const Picture direct(200, 120, grey8, [&](int column, int row, int) {
    const auto point = map_to_photo(mapping, anchor_at(mapping, 0, row), float(column));
    if (!is_in_photo(point, 400, 300)) return 255.0F;
    const ScalarTaps<Layout<1, std::uint8_t>> taps{source};
    return sample_widened(taps, point.x, point.y, footprint_of(point)).channel[0];
  });

  const Picture found = warped(backend(), photo, tile, 200, 120, grey8);

  // The two filters pass different shares of the finest noise, which is 20 levels either way.
  double squares = 0;
  for (int i = 0; i < 200 * 120; ++i)
    squares += std::pow(found.at(i % 200, i / 200) - direct.at(i % 200, i / 200), 2);
  EXPECT_LT(record_worst("rms_levels", std::sqrt(squares / (200 * 120))), 1);
  EXPECT_LE(found.distance_to(direct), 8);
}

TEST_P(WarpShrink, APartNeedsNoMoreOfThePhotoThanItsReachAndKeepsToThePerimeter) {
  const Picture photo(500, 500, rgb8, [](int x, int y, int c) { return 255 * noise(x, y, c); });
  for (const PhotoMapping& view :
       {scaled_view(1.4, 1.3, 0.05, 500, 80), scaled_view(4.2, 1.1, 0.6, 500, 80),
        scaled_view(3.5, 3.1, 1.5, 500, 80)}) {
    const Picture whole = warped(backend(), photo, {.mapping = view}, 80, 80, rgb8);
    const KernelMapping mapping = for_kernel(view);
    const auto at = [&](int column) {
      return map_to_photo(mapping, anchor_at(mapping, 0, 37), float(column));
    };
    const FilterReach reach = reach_of(footprint_of(at(40)));
    const auto [left, right] = std::minmax({at(35).x, at(44).x});
    const auto [top, bottom] = std::minmax({at(35).y, at(44).y});
    const int x = int(left - reach.x), y = int(top - reach.y);
    const Picture window(
        photo.view().crop({x, y, int(right + reach.x) + 1 - x, int(bottom + reach.y) + 1 - y}));
    const ColumnSpan span{35, 45};
    const std::array row_starts{0, 1};
    Picture part(12, 1, rgb8);

    backend().warp({window.view(), x, y, 500, 500},
                   {view, Filter::cubic, part.view(), 34, 37, &span, row_starts.data()});

    EXPECT_EQ(0, part.distance_to({12, 1, rgb8, [&](int i, int, int c) {
                                     return i == 0 || i == 11 ? 255 : whole.at(34 + i, 37, c);
                                   }}));
  }
}

}  // namespace
}  // namespace recto::test
