#include <fmt/core.h>

#include <sstream>

#include "examples/markers/synthetic_recording.hpp"
#include "host/base/file.hpp"
#include "host/geometry/camera.hpp"
#include "host/io/cameras/camera_file.hpp"
#include "tests/pipeline/calibration/job_folder.hpp"

namespace recto::test {
namespace {

using RealRigs = CalibrationJobs;

const std::filesystem::path tracks = shared_path("data/mocap/charuco-tracks-4cam");
const std::filesystem::path mouse = shared_path("data/mocap/mouse-charuco-4cam");

std::string derived_wand_job(const std::string& lenses) {
  return fmt::format(R"([calibration]
{}
[calibration.wand]
observations = '{}/wand_derived_xypts.csv'
positions = [0, 0.1947]
)",
                     lenses, tracks.string());
}

std::string given_lenses() {
  return fmt::format("intrinsics = '{}/camera_array.toml'", tracks.string());
}

TEST_F(RealRigs, TheDerivedWandGivesTheCamerasThatItsBoardGave) {
  SKIP_WITHOUT(tracks);
  ASSERT_EQ(run(derived_wand_job(given_lenses())).status, 0);

  EXPECT_LT(item()["length"]["cv_percent"].get<double>(), 0.9);
  EXPECT_LT(item()["length"]["unscreened"]["cv_percent"].get<double>(), 0.9);
  EXPECT_THAT(item().at("warnings"), testing::IsEmpty());
  const std::vector<Camera> solved = solved_cameras();
  const std::vector<Camera> given = read_cameras(std::array{tracks / "camera_array.toml"}).cameras;
  for (int one = 0; one < 4; ++one) {
    EXPECT_EQ(solved[one].name, given[one].name);
    for (int other = 0; other < one; ++other) {
      EXPECT_NEAR((centre_of(solved[one]) - centre_of(solved[other])).norm() /
                      (centre_of(given[one]) - centre_of(given[other])).norm(),
                  1, 0.03);
    }
  }
}

TEST_F(RealRigs, TheDerivedWandKeepsItsLengthWithoutTheLenses) {
  SKIP_WITHOUT(tracks);
  // As the given cameras were solved, with the webcams taken to be in step.
  ASSERT_EQ(run(derived_wand_job("image_size = [1280, 720]\nsync = 'off'")).status, 0);

  // What the given cameras achieve.
  EXPECT_LT(item()["length"]["unscreened"]["cv_percent"].get<double>(), 0.81);
  // Too tight a prior on the distortion of these wide lenses puts the cameras 15% off.
  const std::vector<Camera> solved = solved_cameras();
  const std::vector<Camera> given = read_cameras(std::array{tracks / "camera_array.toml"}).cameras;
  EXPECT_LT(calibration::worst_distance_error(solved, given), 0.06);
}

TEST_F(RealRigs, WebcamsThatArePutInStepShowTheFocalLengthsOfTheirOwnCalibrations) {
  SKIP_WITHOUT(tracks);
  ASSERT_EQ(run(fmt::format(R"([calibration]
image_size = [1280, 720]
[calibration.board]
observations = '{}/xy_CHARUCO.csv'
squares = [4, 5]
square_size = 0.054
dictionary = "4X4_1000"
)",
                            tracks.string()))
                .status,
            0);

  // Without its offset of two thirds of a frame, the second camera's is 19% too long.
  const std::vector<Camera> given = read_cameras(std::array{tracks / "camera_array.toml"}).cameras;
  for (int index = 0; const Camera& camera : solved_cameras())
    EXPECT_NEAR(camera.lens.fx / given[index++].lens.fx, 1, 0.025);
  EXPECT_LT(item()["length"]["sd"].get<double>(), 0.00076);  // What the given cameras achieve.
}

TEST_F(RealRigs, CornersOfTheBoardInOneFrameSetTheOrigin) {
  SKIP_WITHOUT(tracks);
  ASSERT_EQ(run(derived_wand_job(given_lenses()) + fmt::format(R"([calibration.origin]
observations = '{0}/xy_CHARUCO.csv'
frames = [80]
markers = {{ 0 = [0, 0, 0], 2 = [0, 0.108, 0], 9 = [0.162, 0, 0] }}
[[take]]
name = "board"
observations = '{0}/xy_CHARUCO.csv'
)",
                                                               tracks.string()))
                .status,
            0);

  // The fourth corner, which had no part in it.
  const std::string points = read_file(folder_ / "out/board.csv");
  Eigen::Vector3d corner;
  std::istringstream row(points.substr(points.find("\n80,11,") + 7));
  char comma = 0;
  row >> corner.x() >> comma >> corner.y() >> comma >> corner.z();
  EXPECT_LT((corner - Eigen::Vector3d(0.162, 0.108, 0)).norm(), 0.006);
}

TEST_F(RealRigs, TheMouseRigIsCalibratedAfreshFromItsPhotos) {
  SKIP_WITHOUT(mouse);
  ASSERT_EQ(run(fmt::format(R"(units = "mm"
[calibration.board]
images = '{0}/images'
squares = [8, 11]
square_size = 24
marker_size = 18.75
dictionary = "4X4_1000"
[[take]]
name = "corners"
observations = '{0}/board_corners.csv'
method = "dlt"
)",
                            mouse.string()))
                .status,
            0);

  EXPECT_LT(item()["free_rms_px"].get<double>(), 0.25);
  EXPECT_LT(item()["length"]["sd"].get<double>(), 0.10);
  EXPECT_NEAR(item()["length"]["mean"].get<double>(), 24, 0.02);
  EXPECT_LT(item("corners")["rms_px"].get<double>(), 0.25);  // Of corners that OpenCV found.
  EXPECT_EQ(solved_cameras()[2].name, "side");
}

}  // namespace
}  // namespace recto::test
