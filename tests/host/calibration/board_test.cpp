#include <gmock/gmock.h>

#include "tests/host/calibration/studio.hpp"
#include "tests/support/errors.hpp"

namespace recto::calibration {
namespace {

const Flaws corner_flaws{.noise_px = 0.2, .missing_share = 0.1, .wrong_share = 0.01};

std::vector<Pose> board_path() {
  const std::vector<Pose> dense = wave_through({0, 0, 1}, {3, 3, 1.6}, 400);
  std::vector<Pose> path;
  for (std::size_t frame = 0; frame < dense.size(); frame += 7) path.push_back(dense[frame]);
  return path;
}

TEST(Board, GivesLensesAndPosesOfCamerasThatFaceEachOther) {
  const std::vector<Camera> truth = studio_cameras(6);
  const Target board = make_board(7, 6, 0.15, true);

  const Calibration solved =
      calibrate(record_target(board, truth, board_path(), corner_flaws), sizes_of(truth));

  EXPECT_NEAR(solved.fit.noise_px, 0.2, 0.02);
  EXPECT_LT(worst_distance_error(solved.fit.cameras, truth), 0.002);
  EXPECT_NEAR(quality_of(solved).lengths.mean, 0.15, 1e-4);
}

TEST(Board, ThatLooksTheSameUpsideDownMayBeNumberedFromEitherEnd) {
  const std::vector<Camera> truth = studio_cameras(2);
  const Target board = make_board(7, 5, 0.15, false);
  Recording recording = record_target(board, truth, board_path(), corner_flaws);
  for (Frame& frame : recording.frames) {
    if (frame.number % 3 == 0 || !frame.view_of(1)) continue;
    for (Dot& dot : frame.views.back().dots) dot.marker = 23 - dot.marker;
  }

  const Calibration solved = calibrate(recording, sizes_of(truth));

  EXPECT_LT(worst_distance_error(solved.fit.cameras, truth), 0.005);
  EXPECT_GT(quality_of(solved).cameras[1].used, 0.9 * quality_of(solved).cameras[1].dots);
}

TEST(Board, GivesTheLensOfASingleCamera) {
  const std::vector<Camera> truth = studio_cameras(1);

  const Calibration solved =
      calibrate(record_target(make_board(7, 6, 0.15, true), truth, board_path(), corner_flaws),
                sizes_of(truth));

  EXPECT_NEAR(solved.fit.cameras[0].lens.fx, truth[0].lens.fx, 4 * solved.focal_sigmas_px[0]);
  EXPECT_LT(solved.focal_sigmas_px[0], 10);
}

TEST(Board, ThatIsNeverTiltedIsRefused) {
  const std::vector<Camera> truth = make_camera_ring({.cameras = 1, .distorts = false});
  std::vector<Pose> path = board_path();
  for (Pose& pose : path) pose.leftCols<3>() = inverted(truth[0].camera_from_world).leftCols<3>();
  const Recording recording =
      record_target(make_board(7, 6, 0.15, true), truth, path, corner_flaws);

  EXPECT_THAT(test::error_of([&] { return calibrate(recording, sizes_of(truth)); }),
              testing::HasSubstr("tilted"));
}

}  // namespace
}  // namespace recto::calibration
