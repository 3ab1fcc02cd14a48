#include <fmt/core.h>

#include <Eigen/Geometry>

#include "host/detect/boards/marker_codes.hpp"
#include "tests/pipeline/calibration/job_folder.hpp"
#include "tests/support/videos.hpp"

namespace recto::test {
namespace {

constexpr double video_focal_px = 300, video_square = 0.1;

// A ChArUco board of 5 x 4 squares that shines through, so its back is the mirror image.
double printed_grey(const Eigen::MatrixXf& codes, double x, double y) {
  if (!(x > -0.5 && x < 5.5 && y > -0.5 && y < 4.5)) return 90;
  if (x < 0 || x >= 5 || y < 0 || y >= 4) return 220;
  const int column = int(x), row = int(y), across = int(8 * (x - column)),
            down = int(8 * (y - row));
  if ((column + row) % 2 == 0) return 30;
  const int ring = std::min({across, down, 7 - across, 7 - down});
  if (ring < 2) return ring == 0 ? 220 : 30;
  return 30 + 190 * codes((5 * row + column) / 2, 4 * (down - 2) + across - 2);
}

// The camera is 1.1 m from the middle of the volume, and turned about Y.
GreyFrames film_board(double turn, int rate, double start_s, double seconds) {
  const Eigen::MatrixXf codes = aruco_bits("4X4_50", 10);
  GreyFrames frames{256, 192, std::to_string(rate)};
  for (int frame = 0; frame < rate * seconds; ++frame) {
    const double t = start_s + double(frame) / rate;
    const Eigen::Vector3d tilt(0.5 * std::sin(1.7 * t), 0.4 * std::sin(1.2 * t + 1),
                               0.4 * std::sin(0.7 * t));
    const Eigen::Isometry3d camera_from_board =
        Eigen::Translation3d(0, 0, 1.1) * Eigen::AngleAxisd(turn, Eigen::Vector3d::UnitY()) *
        Eigen::Translation3d(0.2 * std::sin(1.4 * t), 0.12 * std::sin(2.1 * t + 2),
                             0.15 * std::sin(0.9 * t)) *
        Eigen::AngleAxisd(tilt.norm(), tilt.normalized()) * Eigen::Translation3d(-0.25, -0.2, 0);
    Eigen::Matrix3d ray_from_squares;
    ray_from_squares << video_square * camera_from_board.linear().leftCols<2>(),
        camera_from_board.translation();
    const Eigen::Matrix3d m = ray_from_squares.inverse();
    frames.add([&](int x, int y) {
      double sum = 0;
      for (const auto& [right, down] : {std::pair{-1, -3}, {3, -1}, {1, 3}, {-3, 1}}) {
        const double u = x - 127.5 + right / 8.0, v = y - 95.5 + down / 8.0;
        const auto row = [&](int at) {
          return m(at, 0) * u + m(at, 1) * v + m(at, 2) * video_focal_px;
        };
        sum += printed_grey(codes, row(0) / row(2), row(1) / row(2));
      }
      return sum / 4;
    });
  }
  return frames;
}

using BoardVideos = CalibrationJobs;

TEST_F(BoardVideos, CalibrateOpposedCamerasOfDifferentRatesThatWereStartedByHand) {
  constexpr double turn = 2.9;
  const std::string options = "-preset ultrafast -crf 12 -vf gblur=sigma=0.6";
  write_video(folder_ / "board/calib_front.mp4", film_board(0, 12, 0, 14), options);
  write_video(folder_ / "board/calib_back.MKV", film_board(turn, 15, 2.5, 12), options);

  const Ended ended = run(
      "units = 'm'\n[calibration.board]\nimages = 'board'\nsquares = [5, 4]\nsquare_size = 0.1\n"
      "dictionary = '4X4_50'\n");

  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_THAT(ended.messages, testing::HasSubstr("seen from both sides"));
  const std::vector<Camera> cameras = solved_cameras();
  ASSERT_EQ(cameras.size(), 2);
  EXPECT_EQ(cameras[0].name, "back");
  for (const Camera& camera : cameras) EXPECT_NEAR(camera.lens.fx, video_focal_px, 1.5);
  EXPECT_NEAR((centre_of(cameras[0]) - centre_of(cameras[1])).norm(), 2.2 * std::sin(turn / 2),
              0.01);
  EXPECT_LT(item()["rms_px"], 0.15);  // One frame out of step is 3 px.
}

TEST_F(BoardVideos, CalibrateFourRealWebcamsFromABoardThatIsWhiteOnBlack) {
  const auto videos = shared_path("data/mocap/charuco-tracks-4cam/videos");
  SKIP_WITHOUT(videos);

  const Ended ended =
      run(fmt::format("units = 'm'\n[calibration.board]\nimages = '{}/*.mp4'\nsquares = [4, 5]\n"
                      "square_size = 0.054\ndictionary = '4X4_1000'\n",
                      videos.string()));

  ASSERT_EQ(ended.status, 0) << ended.messages;
  const nlohmann::json lengths = item()["length"]["unscreened"];
  EXPECT_GE(lengths["count"], 923);  // Those that Caliscope's own corners give.
  EXPECT_NEAR(lengths["mean"], 0.054, 1e-4);
  EXPECT_LT(lengths["sd"], 0.0005);
}

}  // namespace
}  // namespace recto::test
