#include <fmt/format.h>

#include "examples/markers/synthetic_recording.hpp"
#include "host/base/file.hpp"
#include "host/geometry/camera.hpp"
#include "host/io/cameras/camera_file.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "tests/pipeline/calibration/job_folder.hpp"

namespace recto::test {
namespace {

using namespace calibration;
using testing::AllOf;
using testing::HasSubstr;

const std::string sizes = "[calibration]\nimage_size = [1920, 1080]\n";
const std::string lenses = "[calibration]\nintrinsics = 'lenses.toml'\n";
const std::string wand =
    "[calibration.wand]\nobservations = 'wand.csv'\npositions = [0, 0.16, 0.5]\n";
const std::string take = "[[take]]\nname = 'walk'\nobservations = 'wand.csv'\n";
const std::string floor_frame = R"([calibration.origin]
observations = 'floor.csv'
markers = { 0 = [0, 0, 0], 1 = [0.8, 0, 0], 2 = [0, 0.5, 0] }
)";

class WandJobs : public CalibrationJobs {
 protected:
  WandJobs() {
    write_dots("wand.csv", waved_);
    folder_.write("lenses.toml", cameras_as_toml(truth_, ""));
    const Target frame{Target::Shape::frame, {{0, 0, 0}, {0.8, 0, 0}, {0, 0.5, 0}}};
    const std::vector<Pose> still(20, Pose::Identity());
    write_dots("floor.csv", without_labels(record_target(frame, truth_, still, {0.1}), truth_, 1));
  }

  void write_dots(const std::string& file, const Recording& recording, int only_camera = -1) const {
    const bool is_labelled = recording.frames[0].views[0].is_labelled();
    std::string text = fmt::format("frame,{}{}x,y\n", only_camera < 0 ? "camera," : "",
                                   is_labelled ? "marker," : "");
    for (const Frame& frame : recording.frames) {
      for (const View& view : frame.views) {
        if (only_camera >= 0 && view.camera != only_camera) continue;
        for (const Dot& dot : view.dots) {
          text += fmt::format(
              "{},{}{}{},{}\n", frame.number, only_camera < 0 ? truth_[dot.camera].name + "," : "",
              is_labelled ? fmt::format("{},", dot.marker) : "", dot.px.x(), dot.px.y());
        }
      }
    }
    folder_.write(file, text);
  }

  const std::vector<Camera> truth_ = with_varied_lenses(make_camera_ring({.cameras = 3}));
  const Recording waved_ = record_target(make_wand(std::array{0.0, 0.16, 0.5}), truth_,
                                         wave_through({0, 0, 1}, {4, 4, 2.2}, 150), {0.1});
};

TEST_F(WandJobs, PutTheCamerasWhereTheyStandAndGiveThemToTheTakes) {
  const Ended ended = run(sizes + wand + floor_frame + take);

  ASSERT_EQ(ended.status, 0) << ended.messages;
  const std::vector<Camera> solved = solved_cameras();
  for (int camera = 0; camera < 3; ++camera) {
    EXPECT_EQ(solved[camera].name, truth_[camera].name);
    EXPECT_LT((centre_of(solved[camera]) - centre_of(truth_[camera])).norm(), 0.02);
  }
  EXPECT_LT(item("walk")["rms_px"].get<double>(), 0.12);
  EXPECT_GT(item()["cameras"][0]["coverage"], 0.4);
}

TEST_F(WandJobs, AreSkippedUntilTheWandChangesAndThenRedoTheTakes) {
  run(lenses + wand + take);
  const double rms_px = item()["rms_px"];

  run(lenses + wand + take);
  EXPECT_EQ(item()["status"], "skipped");
  EXPECT_EQ(item()["rms_px"], rms_px);
  EXPECT_EQ(item("walk")["status"], "skipped");

  run(lenses + wand + floor_frame + take);
  EXPECT_EQ(item()["status"], "done");
  EXPECT_EQ(item("walk")["status"], "done");
}

TEST_F(WandJobs, AreCheckedWithoutWritingAnything) {
  const Ended ended = run(lenses + wand + take, "check");

  EXPECT_EQ(ended.status, 0) << ended.messages;
  EXPECT_THAT(ended.messages, AllOf(HasSubstr("lengths vary by"), HasSubstr("points, 0.")));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out"));
}

TEST_F(WandJobs, ReadUnlabelledDotsFromAFileForEachCamera) {
  const Recording dots = without_labels(waved_, truth_, 1, 1);
  for (int camera = 0; camera < 3; ++camera) {
    write_dots(fmt::format("dots_cam{}.csv", camera + 1), dots, camera);
  }

  const Ended ended =
      run(sizes + "[calibration.wand]\nobservations = 'dots_*.csv'\npositions = [0, 0.16, 0.5]\n");

  ASSERT_EQ(ended.status, 0) << ended.messages;
  EXPECT_EQ(solved_cameras()[1].name, "cam2");
  EXPECT_NEAR(solved_cameras()[1].lens.fx, truth_[1].lens.fx, 5);
}

TEST_F(WandJobs, NameTheirCamerasAfterFoldersAndListThemInAnyOrder) {
  for (int camera = 0; camera < 3; ++camera) {
    write_dots(truth_[camera].name + "/wand.csv", waved_, camera);
  }
  const Ended ended =
      run(sizes + "[calibration.wand]\npositions = [0, 0.16, 0.5]\n" +
          "observations = ['cam3/wand.csv', 'cam1/wand.csv', 'cam2/wand.csv']\n" + floor_frame);

  ASSERT_EQ(ended.status, 0) << ended.messages;
  for (int camera = 0; camera < 3; ++camera) {
    EXPECT_LT((centre_of(solved_cameras()[camera]) - centre_of(truth_[camera])).norm(), 0.02);
  }
}

TEST_F(WandJobs, RefuseTheDotsOfSeveralObjects) {
  folder_.write("wand.csv", "frame,camera,object_id,marker,x,y\n0,cam1,0,1,5,6\n0,cam2,1,1,5,6\n");

  EXPECT_THAT(run(sizes + wand).messages, HasSubstr("several objects: 0 and 1"));
}

TEST_F(CalibrationJobs, NameEveryDamagedPhotoOfABoardAndDoNotBlameTheBoard) {
  for (const char* photo : {"board/cam1/1.png", "board/cam2/7.jpg"}) folder_.write(photo, "lost");

  run(sizes + "[calibration.board]\nsquares = [8, 6]\nsquare_size = 0.05\nimages = 'board'\n");

  EXPECT_THAT(item()["reason"], HasSubstr("none of the 2 photos can be used"));
  EXPECT_THAT(item()["warnings"].dump(), AllOf(HasSubstr("cam1/1.png"), HasSubstr("cam2/7.jpg")));
}

TEST_F(WandJobs, WriteDltCoefficientsThatProjectAsTheCamerasDo) {
  ASSERT_EQ(run(sizes + "formats = ['dlt']\nlens_terms = ['focal', 'centre']\n" + wand).status, 0);

  const Pose matrix =
      read_cameras(std::array{folder_ / "out/cameras.dlt.csv"}).cameras[1].camera_from_world;
  const Eigen::Vector3d point(0.5, -0.3, 0.4), seen = transformed(matrix, point);
  EXPECT_LT(recto::residual_px(solved_cameras()[1], point, seen.head<2>() / seen.z()).norm(), 1e-6);
}

TEST_F(WandJobs, FailWithTheirTakesForACameraThatSawNothingUnlessItIsExcluded) {
  Recording two_cameras = waved_;
  for (Frame& frame : two_cameras.frames) {
    std::erase_if(frame.views, [](const View& view) { return view.camera == 1; });
  }
  write_dots("wand.csv", two_cameras);

  EXPECT_EQ(run(lenses + wand + take).status, 1);
  EXPECT_THAT(item()["reason"], HasSubstr("camera \"cam2\" cannot be tied"));
  EXPECT_EQ(item("walk")["status"], "failed");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out/cameras.toml"));

  write_dots("wand.csv", waved_);
  EXPECT_EQ(run(lenses + "exclude = ['cam2']\n" + wand + take).status, 0);
  EXPECT_EQ(solved_cameras().back().name, "cam3");
  EXPECT_LT(item("walk")["rms_px"].get<double>(), 0.12);
}

TEST_F(WandJobs, ReadEasyWandsTableWithoutAHeaderAndWithYFromTheBottom) {
  std::string table;
  for (const Frame& frame : waved_.frames) {
    std::vector<double> row(18, NAN);
    for (const View& view : frame.views) {
      for (const Dot& dot : view.dots) {
        row[6 * dot.marker + 2 * dot.camera] = dot.px.x();
        row[6 * dot.marker + 2 * dot.camera + 1] = 1079 - dot.px.y();
      }
    }
    table += fmt::format("{}\n", fmt::join(row, ","));
  }
  folder_.write("wand.csv", table);

  ASSERT_EQ(run(sizes + wand + "y_from = 'bottom'\n" + floor_frame + "y_from = 'top'\n").status, 0);

  EXPECT_LT((centre_of(solved_cameras()[2]) - centre_of(truth_[2])).norm(), 0.02);
  EXPECT_THAT(item()["warnings"].dump(), HasSubstr("has no header"));
}

TEST_F(WandJobs, NoticeAMirroredWorldByItsFloor) {
  ASSERT_EQ(run(sizes + wand + "y_from = 'bottom'\n" + floor_frame).status, 0);

  EXPECT_THAT(item()["warnings"].dump(), HasSubstr("below the floor"));
}

TEST_F(WandJobs, DoubtAWandOfHalfAMillimetre) {
  ASSERT_EQ(run("units = 'mm'\n" + lenses + wand).status, 0);

  EXPECT_THAT(item()["warnings"].dump(), HasSubstr("measures 0.5 mm"));
}

TEST_F(WandJobs, WriteTheFisheyesThatTheyAskFor) {
  ASSERT_EQ(run(sizes + "lens_model = 'fisheye'\n" + wand + take).status, 0);

  EXPECT_TRUE(solved_cameras()[0].lens.fisheye);
  EXPECT_LT(item("walk")["rms_px"].get<double>(), 0.2);
}

TEST_F(WandJobs, NameTheLineOfAFaultInTheDots) {
  const auto reason = [&](const std::string& rows) {
    folder_.write("wand.csv", "frame,camera,marker,x,y\n0,a,0,5,5\n0,b,0,5,5\n" + rows);
    const Ended ended = run(sizes + wand + take);
    EXPECT_EQ(ended.status, 1);
    return ended.messages;
  };

  EXPECT_THAT(reason("0,a,0,6,6\n"), AllOf(HasSubstr("wand.csv:4"), HasSubstr("already has")));
  EXPECT_THAT(reason("0,a,7,6,6\n"), AllOf(HasSubstr("wand.csv:4"), HasSubstr("0 to 2")));
  EXPECT_THAT(reason("0,a,1,6\n"), HasSubstr("wand.csv:4"));
  EXPECT_THAT(reason("0,a,1,6,6\n"), HasSubstr("6 or more are needed"));
}

TEST_F(WandJobs, NoticeAnImageSizeThatIsTheWrongWayRound) {
  EXPECT_THAT(run("[calibration]\nimage_size = [1080, 1920]\n" + wand).messages,
              HasSubstr("[width, height]"));
}

TEST_F(WandJobs, AreRefusedWithTheLineOfAWrongKey) {
  const auto refusal = [&](const std::string& job) {
    const Ended ended = run(job);
    EXPECT_EQ(ended.status, 2) << job;
    return ended.messages;
  };

  EXPECT_THAT(refusal(wand), HasSubstr("image_size"));
  EXPECT_THAT(refusal(sizes), HasSubstr("[calibration.wand]"));
  EXPECT_THAT(refusal(sizes + "exclude = ['left']\n" + wand), HasSubstr("job.toml:3"));
  EXPECT_THAT(
      refusal(sizes + "[calibration.wand]\nobservations = 'wand.csv'\npositions = [1, 1]\n"),
      HasSubstr("job.toml:5"));
  EXPECT_THAT(refusal(sizes + wand + "[calibration.origin]\nobservations = 'floor.csv'\n" +
                      "markers = { a = [0, 0, 0], b = [1, 0, 0], c = [2, 0, 0] }\n"),
              HasSubstr("not in line"));
}

}  // namespace
}  // namespace recto::test
