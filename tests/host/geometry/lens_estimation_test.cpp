#include <gmock/gmock.h>

#include "tests/host/geometry/scene.hpp"

namespace recto::test {
namespace {

const TrueLens barrel{.k1 = -0.2, .k2 = 0.08};

struct Shoot {
  std::vector<WallView> walls;
  std::vector<std::vector<PlaneMatch>> marks;

  Shoot& add(int photos, int count, double noise_px, const TrueLens& lens, Random& random) {
    for (int i = 0; i < photos; ++i) {
      marks.push_back(walls.emplace_back(random, lens).marks(count, noise_px, random));
    }
    return *this;
  }

  double worst_error_px(const std::vector<PlaneFit>& fits) const {
    double worst = 0;
    for (std::size_t i = 0; i < fits.size(); ++i) {
      worst = std::max(worst, walls[i].error_px(fitted(fits[i].homography).view.camera));
    }
    return worst;
  }
};

TEST(LensEstimation, RecoversTheLensAndItsCentreFromExactMarks) {
  Random random(1);
  const Shoot shoot = Shoot().add(3, 16, 0, {-0.2, 0.08, {1540, 970}}, random);
  const std::vector<PlaneFit> fits = fit_together(shoot.marks);
  const Lens<double>& lens = fits[0].lens_estimate->lens;

  // The estimate measures radii in half diagonals, the truth in focal lengths.
  const double ratio = 2400 / lens.fx;
  EXPECT_NEAR(lens.k1 * std::pow(ratio, 2), -0.2, 1e-5);
  EXPECT_NEAR(lens.k2 * std::pow(ratio, 4), 0.08, 1e-5);
  EXPECT_NEAR(lens.cx, 1540, 0.01);
  EXPECT_NEAR(lens.cy, 970, 0.01);
  EXPECT_LT(shoot.worst_error_px(fits), 0.001);
}

TEST(LensEstimation, RarelyInventsALensFromNoise) {
  Random random(2);
  int invented = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Shoot shoot = Shoot().add(1 + trial % 3, 5 + trial % 10, 1, {}, random);
    invented += fit_together(shoot.marks)[0].lens_estimate->model != LensModel::none;
  }
  EXPECT_LE(invented, 6);
}

TEST(LensEstimation, FollowsTheJobsPolicy) {
  Random random(3);
  const auto model = [&](const TrueLens& lens, LensPolicy policy) {
    return fit_together(Shoot().add(1, 12, 0.5, lens, random).marks, policy)[0]
        .lens_estimate->model;
  };
  EXPECT_EQ(model(barrel, LensPolicy::none), LensModel::none);
  EXPECT_EQ(model({}, LensPolicy::estimate), LensModel::k1);
}

TEST(LensEstimation, LendsTheLensToAPhotoWithOnlyFourMarks) {
  Random random(4);
  const Shoot shoot = Shoot().add(2, 20, 0.1, barrel, random).add(1, 4, 0.1, barrel, random);

  EXPECT_LT(shoot.worst_error_px(fit_together(shoot.marks)), 0.5);
  EXPECT_GT(shoot.worst_error_px(fit_together(shoot.marks, LensPolicy::none)), 10);
}

TEST(LensEstimation, PoolsPhotosThatHaveFiveMarksEach) {
  Random random(5);
  const Shoot shoot = Shoot().add(8, 5, 0.1, {.k1 = -0.15}, random);

  EXPECT_LT(shoot.worst_error_px(fit_together(shoot.marks)), 1);
}

TEST(LensEstimation, SeparatesAPhotoTakenWithAnotherLens) {
  Random random(6);
  const Shoot shoot = Shoot().add(4, 20, 0.2, barrel, random).add(1, 20, 0.2, {.k1 = 0.1}, random);

  EXPECT_LT(shoot.worst_error_px(fit_together(shoot.marks)), 0.5);
}

TEST(LensEstimation, IgnoresPointsThatCheckAnotherSurface) {
  Random random(7);
  Shoot shoot = Shoot().add(2, 14, 0.3, barrel, random);
  const auto k1 = [&] {
    return fit_together(shoot.marks, LensPolicy::automatic, {9})[0].lens_estimate->lens.k1;
  };
  const double before = k1();
  shoot.marks[0][9].in_photo.x() += 1;

  EXPECT_LT(before, -0.05);
  EXPECT_EQ(k1(), before);
}

TEST(LensEstimation, SamplesALargeArchive) {
  Random random(8);
  const Shoot shoot = Shoot().add(500, 8, 0.2, barrel, random);
  const std::vector<PlaneFit> fits = fit_together(shoot.marks);

  EXPECT_EQ(fits[0].lens_estimate->views, 200);
  EXPECT_LT(shoot.worst_error_px(fits), 0.6);
}

}  // namespace
}  // namespace recto::test
