#include "host/geometry/resection.hpp"

#include <gmock/gmock.h>

#include <random>

#include "tests/host/geometry/aimed_camera.hpp"

namespace recto {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Resect : public testing::Test {
 protected:
  static constexpr Lens<double> plain{.fx = 2600, .fy = 2600, .cx = 1499.5, .cy = 999.5};
  static constexpr Lens<double> barrel{
      .fx = 2600, .fy = 2600, .cx = 1499.5, .cy = 999.5, .k1 = -0.15, .k2 = 0.08};

  Camera camera_with(const Lens<double>& lens) {
    const Eigen::Vector3d offset(5 * any(), -13 + 2 * any(), 2 * any());
    return test::aimed_camera(site_ + offset, site_, lens, 3 * any());
  }

  std::vector<SpaceMatch> marks_of(const Camera& camera, int count, double noise_px = 0,
                                   double depth = 2) {
    std::vector<SpaceMatch> marks;
    while (std::ssize(marks) < count) {
      const Eigen::Vector3d point = site_ + Eigen::Vector3d{6 * any(), depth * any(), 6 * any()};
      const Eigen::Vector2d px = pixel_of(camera, point).value();
      if (px.minCoeff() < 0 || px.x() > 2999 || px.y() > 1999) continue;
      marks.push_back({point, px + 1.73 * noise_px * Eigen::Vector2d{any(), any()}, next_point_++});
    }
    return marks;
  }

  double check_rms_px(const Resection& found, const Camera& truth) {
    if (!found.camera) return INFINITY;
    double sum = 0;
    for (const SpaceMatch& check : marks_of(truth, 50)) {
      sum += (pixel_of(*found.camera, check.in_world).value_or(Eigen::Vector2d(1e9, 0)) -
              check.in_photo)
                 .squaredNorm();
    }
    return std::sqrt(sum / 50);
  }

  static std::vector<Resection> together(const std::vector<std::vector<SpaceMatch>>& photos,
                                         LensPolicy policy = LensPolicy::automatic) {
    return resect_with_unknown_lens(photos, 3000, 2000, policy);
  }
  static Resection alone(const std::vector<SpaceMatch>& marks) { return together({marks})[0]; }

 private:
  double any() { return random_() / 2147483648.0 - 1; }

  Eigen::Vector3d site_{512'345.678, 4'212'345.678, 130};
  std::mt19937 random_;
  int next_point_ = 0;
};

TEST_F(Resect, SixExactMarksGiveTheCameraAtMapCoordinates) {
  for (int trial = 0; trial < 20; ++trial) {
    const Camera truth = camera_with(plain);
    const Resection found = alone(marks_of(truth, 6));
    ASSERT_LT(check_rms_px(found, truth), 0.01) << trial << found.problem;
    EXPECT_LT((centre_of(*found.camera) - centre_of(truth)).norm(), 1e-4);
  }
}

TEST_F(Resect, FourMarksSufficeWithAKnownLensAlsoOnAPlane) {
  for (int trial = 0; trial < 60; ++trial) {
    const Camera truth = camera_with(barrel);
    const auto marks = marks_of(truth, 4, 0, trial % 2 * 2);
    const Resection found = resect_with_known_lens(marks, barrel, 3000, 2000);
    EXPECT_LT(check_rms_px(found, truth), 0.01) << trial << found.problem;
  }
}

TEST_F(Resect, ExplainsControlThatCannotFixACamera) {
  const Camera truth = camera_with(plain);
  std::vector<SpaceMatch> flat = marks_of(truth, 12, 0.5, 0.01);
  EXPECT_THAT(alone(flat).problem, HasSubstr("its control points are coplanar"));
  flat.push_back(marks_of(truth, 1, 0, 4)[0]);
  EXPECT_THAT(alone(flat).problem, HasSubstr("coplanar"));
  EXPECT_EQ(alone(marks_of(truth, 5)).problem, "it has 5 control marks");
  for (SpaceMatch& mark : flat) mark.in_world.tail<2>().setZero();
  EXPECT_THAT(resect_with_known_lens(flat, plain, 3000, 2000).problem, HasSubstr("one line"));
}

TEST_F(Resect, SharesALensAndLendsItToAPhotoOfFlatControl) {
  const std::vector truths{camera_with(barrel), camera_with(barrel), camera_with(barrel)};
  const auto found = together(
      {marks_of(truths[0], 20, 0.5), marks_of(truths[1], 20, 0.5), marks_of(truths[2], 8, 0.5, 0)});
  for (int i = 0; i < 3; ++i) ASSERT_LT(check_rms_px(found[i], truths[i]), 1.2) << i;
  EXPECT_NEAR(found[0].camera->lens.k1, barrel.k1, 0.03);
  EXPECT_EQ(found[2].camera->lens.fx, found[0].camera->lens.fx);
}

TEST_F(Resect, InventsNoDistortionAndEstimatesNoneWhenTold) {
  const auto photos = [&](const Lens<double>& lens) {
    return std::vector{marks_of(camera_with(lens), 30, 0.7), marks_of(camera_with(lens), 30, 0.7)};
  };
  EXPECT_EQ(together(photos(plain))[0].model, LensModel::focal);
  const Resection straight = together(photos(barrel), LensPolicy::none)[0];
  EXPECT_FALSE(straight.camera.value().lens.distorts());
  EXPECT_TRUE(straight.left_out.empty());
}

TEST_F(Resect, GivesAZoomedPhotoALensOfItsOwn) {
  Lens<double> zoomed = plain;
  zoomed.fx = zoomed.fy = 3600;
  const std::vector truths{camera_with(barrel), camera_with(zoomed), camera_with(barrel)};
  std::vector<std::vector<SpaceMatch>> photos;
  photos.reserve(3);
  for (const Camera& truth : truths) photos.push_back(marks_of(truth, 20, 0.5));
  const auto found = together(photos);
  EXPECT_EQ(found[0].photos_sharing_lens, 2);
  EXPECT_NEAR(found[1].camera.value().lens.fx, 3600, 30);
}

TEST_F(Resect, FitsACroppedAndStretchedScanByTheElevenParameters) {
  const Camera truth = camera_with({.fx = 2600, .fy = 2660, .cx = 900, .cy = 1700});
  const Resection found = alone(marks_of(truth, 20, 0.3));
  EXPECT_EQ(found.model, LensModel::projective);
  EXPECT_LT(check_rms_px(found, truth), 0.6);
}

TEST_F(Resect, NoticesAMirrorImage) {
  std::vector<SpaceMatch> marks = marks_of(camera_with(plain), 10, 0.5);
  EXPECT_FALSE(alone(marks).mirrored);
  for (SpaceMatch& mark : marks) mark.in_photo.x() = 2999 - mark.in_photo.x();
  EXPECT_TRUE(alone(marks).mirrored);
  EXPECT_LT(alone(marks).rms_px, 1);
}

TEST_F(Resect, NamesBlundersAndNoGoodMark) {
  for (const int count : {10, 12, 16, 40}) {
    for (int trial = 0; trial < 5; ++trial) {
      std::vector<SpaceMatch> marks = marks_of(camera_with(barrel), count, 0.7);
      EXPECT_THAT(alone(marks).left_out, ElementsAre()) << count;
      std::vector<SpaceMatch> mistyped = marks;
      mistyped[4].in_world.y() -= 100;
      EXPECT_THAT(alone(mistyped).left_out, ElementsAre(4)) << count;
      mistyped = marks;
      mistyped[2].in_photo.x() += 60;
      EXPECT_THAT(alone(mistyped).left_out, ElementsAre(2)) << count;
      std::swap(marks[1].in_photo, marks[7].in_photo);
      EXPECT_THAT(alone(marks).left_out, ElementsAre(1, 7)) << count;
    }
  }
}

TEST_F(Resect, SaysWhenTooFewMarksHideABlunder) {
  std::vector<SpaceMatch> marks = marks_of(camera_with(plain), 6, 0.5);
  marks[0].in_photo.y() += 300;
  const Resection found = alone(marks);
  EXPECT_TRUE(!found.camera || found.fits_poorly) << found.rms_px;
  EXPECT_THAT(resect_with_known_lens(marks, plain, 3000, 2000).left_out, ElementsAre(0));
}

}  // namespace
}  // namespace recto
