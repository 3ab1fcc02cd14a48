#include <gmock/gmock.h>

#include <numbers>

#include "tests/host/calibration/studio.hpp"

namespace recto::calibration {
namespace {

using testing::HasSubstr;

// The length of a 2D error is sqrt(2) sigma, less the little that the wand's pose absorbs.
void expect_noise_level(const Calibration& calibration) {
  EXPECT_LT(quality_of(calibration).rms_px, 0.2 * std::numbers::sqrt2);
  EXPECT_NEAR(calibration.fit.noise_px, 0.2, 0.02);
}

class UnknownLenses : public testing::TestWithParam<int> {};

TEST_P(UnknownLenses, AreSolvedWithTheRigDespiteWrongDots) {
  const std::vector<Camera> truth = studio_cameras(GetParam());
  const int frames = GetParam() <= 8 ? 600 : 200;
  const Calibration solved =
      calibrate(record_target(make_wand(three_markers), truth, studio_path(frames), usual_flaws),
                sizes_of(truth));

  expect_noise_level(solved);
  EXPECT_LT(worst_distance_error(solved.fit.cameras, truth), GetParam() == 2 ? 0.005 : 0.002);
  for (std::size_t camera = 0; camera < truth.size(); ++camera) {
    EXPECT_NEAR(solved.fit.cameras[camera].lens.fx, truth[camera].lens.fx,
                4 * solved.focal_sigmas_px[camera]);
  }
  EXPECT_EQ(warnings_of(solved), "");
}

INSTANTIATE_TEST_SUITE_P(Cameras, UnknownLenses, testing::Values(2, 4, 8, 32));

TEST(Wand, OfTwoMarkersGivesLensesToo) {
  const std::vector<Camera> truth = studio_cameras(4);
  const Calibration solved = calibrate(
      record_target(make_wand(two_markers), truth, studio_path(600), usual_flaws), sizes_of(truth));

  expect_noise_level(solved);
  EXPECT_LT(worst_distance_error(solved.fit.cameras, truth), 0.002);
}

TEST(Wand, OfTwoUnlabelledMarkersIsFoundAmongReflections) {
  const std::vector<Camera> truth = studio_cameras(4);
  const Recording labelled =
      record_target(make_wand(two_markers), truth, studio_path(600), usual_flaws);

  const Calibration solved = calibrate(without_labels(labelled, truth, 2, 1), sizes_of(truth));

  expect_noise_level(solved);
  EXPECT_LT(worst_distance_error(solved.fit.cameras, truth), 0.002);
  EXPECT_GT(solved.still_dots, 4000);
}

TEST(Wand, OfThreeUnlabelledMarkersTiesTwoKnownLenses) {
  const std::vector<Camera> truth = studio_cameras(2);
  const Recording labelled =
      record_target(make_wand(three_markers), truth, studio_path(400), usual_flaws);

  const Calibration solved = calibrate(without_labels(labelled, truth, 1, 2), truth);

  expect_noise_level(solved);
  EXPECT_LT(worst_distance_error(solved.fit.cameras, truth), 0.001);
  EXPECT_EQ(solved.fit.cameras[1].lens, truth[1].lens);
}

TEST(Wand, ChainsCamerasOfWhichNoThreeSeeItAtOnce) {
  const std::vector<Camera> truth = studio_cameras(6);
  Recording recording =
      record_target(make_wand(three_markers), truth, studio_path(1500), usual_flaws);
  for (Frame& frame : recording.frames) {
    const int first = int(frame.number % 5);
    std::erase_if(frame.views, [&](const View& view) {
      return view.camera != first && view.camera != first + 1;
    });
  }

  const Calibration solved = calibrate(recording, sizes_of(truth));

  expect_noise_level(solved);
  EXPECT_LT(worst_distance_error(solved.fit.cameras, truth), 4 * solved.distance_sigma);
  EXPECT_LT(solved.distance_sigma, 0.005);
}

TEST(Wand, SolvesAWideLensBesideALongOne) {
  std::vector<Camera> truth = studio_cameras(3);
  truth[0].lens = with_fold_limit(
      {.fx = 850, .fy = 850, .cx = 940, .cy = 560, .k1 = -0.26, .k2 = 0.09, .k3 = -0.014});
  truth[0].camera_from_world(2, 3) -= 2;
  truth[1].lens = {.fx = 9000, .fy = 9000, .cx = 959.5, .cy = 539.5};
  truth[1].camera_from_world(2, 3) += 25;

  const Calibration solved = calibrate(
      record_target(make_wand(two_markers), truth, studio_path(600), usual_flaws), sizes_of(truth));

  expect_noise_level(solved);
  EXPECT_NEAR(solved.fit.cameras[0].lens.fx, 850, 3);
  EXPECT_NEAR(solved.fit.cameras[1].lens.fx, 9000, 90);
}

TEST(Wand, SolvesFisheyesOutToTheirCorners) {
  std::vector<Camera> truth = make_camera_ring({.cameras = 3, .radius = 2.5});
  for (Camera& camera : truth) {
    camera.lens =
        with_fold_limit({.fx = 860, .fy = 860, .cx = 950, .cy = 548, .k1 = 0.04, .fisheye = true});
  }

  const Calibration solved = calibrate(
      record_target(make_wand(two_markers), truth, studio_path(400), usual_flaws), sizes_of(truth));

  EXPECT_LT(quality_of(solved).rms_px, 0.2 * std::numbers::sqrt2);
  EXPECT_LT(worst_distance_error(solved.fit.cameras, truth), 0.002);
  EXPECT_NEAR(solved.fit.cameras[0].lens.k1, 0.04, 0.005);
  EXPECT_EQ(warnings_of(solved), "");
}

TEST(Wand, SolvesACroppedSensorAndPixelsThatAreNotSquare) {
  std::vector<Camera> truth = studio_cameras(3);
  truth[0].lens.cx += 300;
  truth[1].lens.fy *= 1.125;

  const Calibration solved = calibrate(
      record_target(make_wand(two_markers), truth, studio_path(300), usual_flaws), sizes_of(truth));

  expect_noise_level(solved);
  EXPECT_NEAR(solved.fit.cameras[0].lens.cx, truth[0].lens.cx, 5);
  EXPECT_NEAR(solved.fit.cameras[1].lens.fy, truth[1].lens.fy, 5);
}

TEST(Wand, ThatRestsForMostOfTheRecordingIsSolvedFromItsWaving) {
  const std::vector<Camera> truth = studio_cameras(3);
  std::vector<Pose> path = studio_path(200);
  path.insert(path.begin(), 1500, wave_through({0, 0, 0.5}, {0, 0, 0}, 1)[0]);

  const Calibration solved =
      calibrate(record_target(make_wand(two_markers), truth, path, usual_flaws), sizes_of(truth));

  EXPECT_GT(solved.resting_frames, 1300);
  EXPECT_LT(worst_distance_error(solved.fit.cameras, truth), 0.002);
}

TEST(Wand, HoldsLensTermsThatTheDotsDoNotAskFor) {
  const std::vector<Camera> truth = make_camera_ring({.cameras = 4, .distorts = false});

  const Calibration solved = calibrate(
      record_target(make_wand(two_markers), truth, studio_path(200), usual_flaws), sizes_of(truth));

  EXPECT_LE(solved.fit.solved_terms[0].count(), 2U);
  EXPECT_NEAR(solved.fit.cameras[0].lens.fx, 1400, 2);
}

TEST(Wand, WithEndsSwappedInOneCameraIsReadTheOtherWayRound) {
  const std::vector<Camera> truth = studio_cameras(3);
  Recording recording = record_target(make_wand(two_markers), truth, studio_path(200), usual_flaws);
  for (Frame& frame : recording.frames) {
    if (!frame.view_of(2)) continue;
    for (Dot& dot : frame.views.back().dots) dot.marker = 1 - dot.marker;
  }

  const Calibration solved = calibrate(recording, truth);

  EXPECT_LT(worst_distance_error(solved.fit.cameras, truth), 0.001);
  EXPECT_THAT(warnings_of(solved), HasSubstr("swapped"));
}

TEST(Wand, GivesTheSameCamerasOnEveryRun) {
  const std::vector<Camera> truth = studio_cameras(3);
  const Recording recording =
      record_target(make_wand(two_markers), truth, studio_path(100), usual_flaws);

  const Camera one = calibrate(recording, sizes_of(truth)).fit.cameras[2];
  const Camera other = calibrate(recording, sizes_of(truth)).fit.cameras[2];

  EXPECT_EQ(one.camera_from_world, other.camera_from_world);
  EXPECT_EQ(one.lens, other.lens);
}

TEST(Wand, LengthIsMeasuredWithoutTheConstraint) {
  const std::vector<Camera> truth = studio_cameras(4);
  Calibration solved = calibrate(
      record_target(make_wand(two_markers), truth, studio_path(300), {.noise_px = 0.2}), truth);
  for (Camera& camera : solved.fit.cameras) camera.camera_from_world.col(3) *= 1.01;

  const CalibrationQuality quality = quality_of(solved);

  EXPECT_NEAR(quality.lengths.mean, 0.505, 2e-4);
  // A pixel is 3.6 mm at 5 m, so each end is known to about 0.4 mm.
  EXPECT_NEAR(quality.lengths.sd, 0.0006, 0.0002);
  ASSERT_GT(quality.regions.size(), 15U);
  for (const RegionLengths& region : quality.regions) EXPECT_NEAR(region.lengths.mean, 0.505, 1e-3);
}

}  // namespace
}  // namespace recto::calibration
