#include <gmock/gmock.h>

#include "host/geometry/linear_fits.hpp"
#include "host/geometry/plane_relief.hpp"
#include "tests/host/geometry/scene.hpp"

namespace recto::test {
namespace {

struct AssessedWall {
  PlaneFit fit;
  Reliability reliability;
  double rms = 0, largest = 0;  // Of the true error on the wall.

  AssessedWall(const WallView& wall, const std::vector<PlaneMatch>& marks)
      : fit(fit_together({marks})[0]) {
    const AdjustedCamera view = fitted(fit.homography).view;
    std::vector<FitProbe> probes;
    for (int u = -5; u <= 5; ++u) {
      for (int v = -3; v <= 3; ++v) {
        const Eigen::Vector2d place(u, v);
        probes.push_back(LinearHomography{view, photo_width, photo_height}.probe(place));
        const double error = (view.camera.back_project(wall.px(place)).value() - place).norm();
        rms += error * error / 77;
        largest = std::max(largest, error);
      }
    }
    rms = std::sqrt(rms);
    reliability = assess_reliability(linear_fit(fit, marks, {}, photo_width, photo_height), probes);
  }
};

TEST(Reliability, TheErrorOfSoundMarksIsNeitherUnderstatedNorInflated) {
  Random random(1);
  double true2 = 0, stated2 = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const WallView wall(random);
    const AssessedWall found(wall, wall.marks(8 + trial % 8, 0.8, random));
    EXPECT_LT(found.rms, 3 * found.reliability.error_units) << trial;
    EXPECT_TRUE(found.reliability.is_checked()) << trial;
    EXPECT_FALSE(found.reliability.suspects.matter) << trial;
    true2 += found.rms * found.rms;
    stated2 += std::pow(found.reliability.error_units, 2);
  }
  // The stated error also allows for a lens, which these photos do not have.
  EXPECT_THAT(std::sqrt(stated2 / true2), testing::AllOf(testing::Gt(0.9), testing::Lt(2)));
}

TEST(Reliability, ASlipThatStaysInTheFitIsWithinTheHiddenErrorAndAmongTheSuspects) {
  Random random(2);
  int stayed = 0, named = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const WallView wall(random);
    auto marks = wall.marks(6 + trial % 2, 0.5, random);
    const int wrong = trial / 2 % 6;
    marks[wrong].in_photo += random.step(random.uniform(5, 25));
    const AssessedWall found(wall, marks);
    if (!found.fit.blunders.left_out.empty()) continue;
    ++stayed;
    EXPECT_LT(found.largest, found.reliability.hidden_mark_units) << trial;
    if (!found.reliability.suspects.matter) continue;
    ++named;
    EXPECT_THAT(found.reliability.suspects.points, testing::Contains(wrong)) << trial;
  }
  EXPECT_GT(stayed, 50);
  EXPECT_GT(named, 20);
}

TEST(Reliability, MarksOnACircleAboutTheCentreDoNotTestTheLens) {
  Random random(3);
  const WallView wall(random, {.k1 = -0.1});
  const Camera truth = fitted(fit_together({wall.marks(40, 0, random)})[0].homography).view.camera;
  std::vector<PlaneMatch> marks;
  for (int i = 0; i < 12; ++i) {
    const Eigen::Vector2d px =
        TrueLens().centre_px + Eigen::Rotation2Dd(0.52 * i) * Eigen::Vector2d(950, 0);
    marks.push_back({truth.back_project(px).value(), px + random.step(0.3), i});
  }
  const AssessedWall found(wall, marks);

  EXPECT_LT(fitted(found.fit.homography).rms_px(), 0.4);
  EXPECT_TRUE(found.reliability.lens_is_untested);
  EXPECT_GT(found.largest, 0.03);
  EXPECT_LT(found.largest, found.reliability.hidden_lens_units);
}

// Five points near each end of a wall 6 m long.
std::vector<Eigen::Vector3d> ends_of_wall(double step, double slope, double noise, Random& random) {
  std::vector<Eigen::Vector3d> points;
  for (int i = 0; i < 10; ++i) {
    const double u = random.uniform(2.2, 3) * (i < 5 ? -1 : 1);
    points.emplace_back(u, random.uniform(-1.5, 1.5),
                        (u > 0 ? step + slope * u : 0) + random.normal(noise));
  }
  return points;
}

TEST(PlaneRelief, FindsAStepAndABendButSeldomNoise) {
  Random random(4);
  const PlaneRelief step = find_relief(ends_of_wall(0.4, 0, 0.001, random)).value();
  EXPECT_TRUE(step.is_step && step.is_certain);
  EXPECT_NEAR(step.step(), 0.4, 0.03);
  const PlaneRelief bend = find_relief(ends_of_wall(0, 0.1, 0.001, random)).value();
  EXPECT_FALSE(bend.is_step);
  EXPECT_NEAR(bend.bend_rad(), 0.1, 0.01);

  int false_alarms = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const auto relief = find_relief(ends_of_wall(0, 0, 0.005, random));
    false_alarms += relief && relief->is_certain ? 1 : 0;
  }
  EXPECT_LE(false_alarms, 9);
}

}  // namespace
}  // namespace recto::test
