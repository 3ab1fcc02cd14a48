#include <algorithm>
#include <cmath>

#include "host/relief/sweep/trial_tile.hpp"
#include "tests/kernels/backends.hpp"

namespace recto {
namespace {

class Sweep : public test::OnEveryBackend {};

// A step of height moves the photos of a pair by 0.3 to 0.9 of a pixel.
TEST_P(Sweep, FindsASlantingPlaneToAFractionOfAStep) {
  const TrialTile tile(24, 4, 70);  // More heights than a card takes at once.

  backend().sweep(tile.sweep);

  EXPECT_LT(test::record_worst("sweep_rms_steps", tile.rms_error()), 0.15);
  EXPECT_GT(tile.found(FoundPlane::score, 12, 12), 0.9);
  EXPECT_GT(tile.found(FoundPlane::curvature, 12, 12), 0.02);
}

TEST_P(Sweep, IsNotMisledByAPhotoThatShowsSomethingElse) {
  TrialTile tile(24, 5, 16);
  const SweptPhoto& last = tile.sweep.photos[4];
  for (int y = 1; y + 1 < last.height; ++y) {
    const auto row = tile.quads.begin() + last.first_quad + std::ptrdiff_t{y} * last.width;
    std::reverse(row, row + last.width);
  }

  backend().sweep(tile.sweep);

  EXPECT_LT(tile.rms_error(), 0.3);
  // The two best partners match, and three of all four.
  const double share = tile.sweep.best_share, of_all = (3 + chance_score * chance_score) / 4;
  EXPECT_NEAR(tile.found(FoundPlane::score, 12, 12), std::sqrt(share + (1 - share) * of_all), 0.06);
}

TEST_P(Sweep, KeepsToThePriorWhereNothingIsSeen) {
  TrialTile tile(16, 2, 12);
  std::fill(tile.quads.begin() + tile.sweep.photos[1].first_quad, tile.quads.end(), 0);
  std::ranges::fill(tile.priors, 7);

  backend().sweep(tile.sweep);

  for (const int place : {0, 9, 15}) {
    EXPECT_NEAR(tile.found(FoundPlane::index, place, place), 7, 1e-3);
    EXPECT_NEAR(tile.found(FoundPlane::score, place, place), chance_score, 1e-5);
    EXPECT_NEAR(tile.found(FoundPlane::curvature, place, place), 0, 1e-5);
  }
}

TEST_P(Sweep, AgreesWithPlainCode) {
  const TrialTile tile(16, 3, 12), plain(16, 3, 12);

  backend().sweep(tile.sweep);
  in_plain_code([&](Backend& other) { other.sweep(plain.sweep); });

  for (int cell = 0; cell < 256; ++cell) {
    ASSERT_NEAR(tile.found(FoundPlane::index, cell % 16, cell / 16),
                plain.found(FoundPlane::index, cell % 16, cell / 16), 0.05);
  }
}

RUN_ON_EVERY_BACKEND(Sweep);

}  // namespace
}  // namespace recto
