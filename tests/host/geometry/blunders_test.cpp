#include <gmock/gmock.h>

#include "host/base/run_state.hpp"
#include "host/base/stop.hpp"
#include "tests/host/geometry/scene.hpp"

namespace recto::test {
namespace {

const TrueLens wide_angle{.k1 = -0.25, .k2 = 0.1};

Blunders blunders_in(const std::vector<PlaneMatch>& marks,
                     LensPolicy policy = LensPolicy::automatic) {
  return fit_together({marks}, policy)[0].blunders;
}

TEST(Blunders, NoneAreFoundInCleanMarksWhateverTheNoiseOrLens) {
  Random random(1);
  for (int count = 5; count < 30; ++count) {
    for (const double noise_px : {0.0, 0.5, 2.0}) {
      for (const TrueLens& lens : {TrueLens(), wide_angle}) {
        const auto marks = WallView(random, lens).marks(count, noise_px, random);
        const Blunders found = blunders_in(marks, LensPolicy::none);
        EXPECT_TRUE(found.left_out.empty() && found.suspects.empty()) << count << ", " << noise_px;
      }
    }
  }
}

TEST(Blunders, OneMistypedMarkIsFoundAmongSixOrMore) {
  Random random(2);
  for (const int count : {6, 7, 8, 12, 50}) {
    for (const TrueLens& lens : {TrueLens(), wide_angle}) {
      for (int wrong = 0; wrong < 6; ++wrong) {
        auto marks = WallView(random, lens).marks(count, 0.5, random);
        marks[wrong].in_photo += random.step(count < 12 ? 300 : 20);
        EXPECT_EQ(blunders_in(marks).left_out, std::vector{wrong}) << count;
      }
    }
  }
}

TEST(Blunders, SwappedIdsAreFoundAmongSixOrMore) {
  Random random(3);
  for (const int count : {6, 7, 8, 20}) {
    for (int other = 1; other < 6; ++other) {
      auto marks = WallView(random).marks(count, 0.5, random);
      std::swap(marks[0].in_photo, marks[other].in_photo);
      EXPECT_EQ(blunders_in(marks).left_out, (std::vector{0, other})) << count;
    }
  }
}

TEST(Blunders, AThirdOfTheMarksMayBeWrongByAnyAmount) {
  Random random(4);
  for (int trial = 0; trial < 40; ++trial) {
    const WallView wall(random, wide_angle);
    auto marks = wall.marks(30, 0.5, random);
    std::vector<int> wrong;
    for (int i = 2; i < 30; i += 3) {
      wrong.push_back(i);
      marks[i].in_photo += random.step(std::pow(10, random.uniform(1.5, 4.5)));
    }
    const PlaneFit fit = fit_together({marks})[0];

    EXPECT_EQ(fit.blunders.left_out, wrong);
    EXPECT_LT(wall.error_px(fitted(fit.homography).view.camera), 1.5);
  }
}

TEST(Blunders, EveryTwentiethOfThousandsIsFound) {
  Random random(9);
  auto marks = WallView(random, wide_angle).marks(4000, 0.5, random);
  std::vector<int> wrong;
  for (int i = 7; i < 4000; i += 20) {
    wrong.push_back(i);
    marks[i].in_photo += random.step(std::pow(10, random.uniform(1, 3)));
  }
  EXPECT_EQ(blunders_in(marks).left_out, wrong);
}

TEST(Blunders, TheSearchAnswersARequestToStop) {
  Random random(9);
  const auto marks = WallView(random).marks(20, 0.5, random);
  RunState run{.stop = true};
  work_for(&run, 0, [&] {
    EXPECT_THROW(static_cast<void>(find_blunders(marks, {}, {.noise_px = 1})), Stopped);
  });
}

TEST(Blunders, ACoordinateThatLostItsDecimalPointIsFound) {
  Random random(5);
  for (int trial = 0; trial < 60; ++trial) {
    auto marks = WallView(random).marks(6 + trial % 10, 0.5, random);
    marks[4].on_plane += random.step(std::pow(10, 1 + trial % 7));
    EXPECT_EQ(blunders_in(marks).left_out, std::vector{4}) << trial;
  }
}

TEST(Blunders, ACroppedPhotoLosesNoMarksToItsShiftedDistortion) {
  Random random(8);
  for (int count = 8; count < 30; ++count) {
    const auto marks = WallView(random, {-0.25, 0.1, {1800, 800}}).marks(count, 0.3, random);
    EXPECT_TRUE(blunders_in(marks).left_out.empty()) << count;
  }
}

TEST(Blunders, FiveMarksShowAMistakeButNotWhereItIs) {
  Random random(6);
  auto marks = WallView(random).marks(5, 0.5, random);
  marks[4].in_photo.x() += 100;
  const PlaneFit fit = fit_together({marks})[0];

  EXPECT_TRUE(fit.blunders.left_out.empty());
  EXPECT_EQ(fit.lens_estimate->model, LensModel::none);
  EXPECT_GT(fitted(fit.homography).rms_px(), 20);
}

TEST(Blunders, ASwapAmongFiveMarksIsNamedButCannotBeLeftOut) {
  Random random(7);
  auto marks = WallView(random).marks(5, 0.5, random);
  std::swap(marks[1].in_photo, marks[4].in_photo);
  const Blunders found = blunders_in(marks);

  EXPECT_TRUE(found.left_out.empty());
  EXPECT_TRUE(found.exchanged);
  EXPECT_EQ(found.suspects, (std::vector{1, 4}));
}

}  // namespace
}  // namespace recto::test
