#include "host/radiometry/markings.hpp"

#include <gtest/gtest.h>

#include "tests/support/picture.hpp"

namespace recto::test {
namespace {

// Of 64 by 48 cells.
CellColours cells_of(const Picture::Painter& paint) {
  const Picture picture(256, 192, {3, 1}, paint);
  CellColours cells(picture.width(), picture.height());
  for (const int top : {0, 96}) cells.add_band(top, picture.view().crop({0, top, 256, 96}));
  return cells;
}

double masonry(int x, int y, int channel) { return 40 + (x / 8 * (channel + 3) + y / 8 * 17) % 90; }

// Four cells by two.
bool is_on_stroke(int x, int y) { return x >= 100 && x < 116 && y >= 40 && y < 48; }

TEST(Markings, AreNotTheNoiseOfSavingAgain) {
  const CellColours copy = cells_of([](int x, int y, int channel) {
    return masonry(x, y, channel) + (x * x + 7 * y * y + x * y + channel) % 11 - 5;
  });

  EXPECT_TRUE(Markings(copy, cells_of(masonry)).empty());
}

TEST(Markings, HaveTheStrengthOfTheirChangeAndTheRarityOfTheirArea) {
  const CellColours copy = cells_of([](int x, int y, int channel) {
    const double wash = channel == 2 && y >= 160 ? 30 : 0;
    return masonry(x, y, channel) + wash + (channel == 0 && is_on_stroke(x, y) ? 100 : 0);
  });

  const Markings markings(copy, cells_of(masonry));

  EXPECT_EQ(markings.strongest_at(108, 44, 0).strength, 100);
  EXPECT_EQ(markings.strongest_at(108, 44, 0).rarity, 9);  // One part in 384, which has 9 bits.
  EXPECT_EQ(markings.strongest_at(50, 170, 0).strength, 30);
  EXPECT_EQ(markings.strongest_at(50, 170, 0).rarity, 3);  // One part in 6.
  EXPECT_EQ(markings.strongest_at(130, 44, 0).strength, 0);
  EXPECT_EQ(markings.strongest_at(130, 44, 16).strength, 100);
}

TEST(Markings, StandOutOfACopyThatWasGreyedAndLightened) {
  const CellColours copy = cells_of([](int x, int y, int channel) {
    const double grey = 100 + (masonry(x, y, 0) + masonry(x, y, 1) + masonry(x, y, 2)) / 6;
    return grey - (channel > 0 && is_on_stroke(x, y) ? 80 : 0);
  });

  const Markings markings(copy, cells_of(masonry));

  EXPECT_NEAR(markings.strongest_at(108, 44, 0).strength, 80, 1);
  EXPECT_EQ(markings.strongest_at(128, 140, 50).strength, Markings::retoned);
}

}  // namespace
}  // namespace recto::test
