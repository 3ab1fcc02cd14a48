// Calibrations as labs make them: a few digitised wands, background points, axes from gravity,
// lenses from their own recordings, and clicked points of the scene.
#include <fmt/format.h>

#include "examples/markers/synthetic_recording.hpp"
#include "host/base/file.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "tests/pipeline/calibration/job_folder.hpp"

namespace recto::test {
namespace {

using namespace calibration;
using testing::HasSubstr;

class LabJobs : public CalibrationJobs {
 protected:
  LabJobs() { folder_.write("lenses.toml", cameras_as_toml(truth_, "")); }

  // Far apart in time, as one digitises them.
  static std::vector<Pose> picked_poses(int count, const Eigen::Vector3d& sides, int first = 0) {
    const std::vector<Pose> dense = wave_through({0, 0, 1}, sides, 37 * (first + count));
    std::vector<Pose> poses;
    for (int index = first; index < first + count; ++index) poses.push_back(dense[37 * index]);
    return poses;
  }

  Recording digitised(int count, const Eigen::Vector3d& sides = {4, 4, 2}) const {
    return record_target(wand_, truth_, picked_poses(count, sides), {0.5});
  }

  void write_recording(const std::string& file, const Recording& recording) const {
    std::string text = "frame,camera,marker,x,y\n";
    for (const Frame& frame : recording.frames) {
      for (const View& view : frame.views) {
        for (const Dot& dot : view.dots) {
          text += fmt::format("{},cam{},{},{},{}\n", frame.number, dot.camera + 1, dot.marker,
                              dot.px.x(), dot.px.y());
        }
      }
    }
    folder_.write(file, text);
  }

  // In easyWand's layout, which counts pixels from 1.
  void write_points(const std::string& file, std::span<const Eigen::Vector3d> points,
                    std::string text = "") const {
    const Sightings seen = observe_points(truth_, points, {0.5});
    for (std::size_t point = 0; point < points.size(); ++point) {
      std::vector<std::string> cells(truth_.size(), "NaN,NaN");
      for (const Sighting& view : seen.of(point))
        cells[view.camera] = fmt::format("{},{}", view.x_px + 1, view.y_px + 1);
      text += fmt::format("{}\n", fmt::join(cells, ","));
    }
    folder_.write(file, text);
  }

  void expect_done(const std::string& job) const {
    const Ended ended = run(job);
    ASSERT_EQ(ended.status, 0) << ended.messages;
  }

  double distance_error() const { return worst_distance_error(solved_cameras(), truth_); }
  double figure(const char* pointer) const {
    return item().at(nlohmann::json::json_pointer(pointer)).get<double>();
  }

  const std::vector<Camera> truth_ = with_varied_lenses(make_camera_ring({.cameras = 4}));
  const Target wand_ = make_wand(std::array{0.0, 0.5});
  const std::string sized_ = "[calibration]\nimage_size = [1920, 1080]\n";
  const std::string lensed_ = "[calibration]\nintrinsics = 'lenses.toml'\n";
  const std::string wand_keys_ =
      "[calibration.wand]\nobservations = 'wand.csv'\npositions = [0, 0.5]\n";
};

TEST_F(LabJobs, TieACameraThatSharesFourWandsWithEachOfTheOthers) {
  Recording recording = digitised(32);
  for (Frame& frame : recording.frames) {
    std::erase_if(frame.views, [&](const View& view) {
      return frame.number < 20 ? view.camera == 0
                               : view.camera != 0 && view.camera != 1 + frame.number % 3;
    });
  }
  write_recording("wand.csv", recording);

  expect_done(lensed_ + wand_keys_);

  EXPECT_LT(distance_error(), 0.01);
}

TEST_F(LabJobs, StartFromBackgroundPointsWhereWandsAreTooFew) {
  write_recording("wand.csv", digitised(4, {3, 3, 1.5}));
  const std::vector<Eigen::Vector3d> points = scatter_points(50, {0, 0, 1}, 3);
  EXPECT_THAT(run(lensed_ + wand_keys_).messages, HasSubstr("in 4 frames"));

  for (const char* header : {"", "u1,v1,u2,v2,u3,v3,u4,v4\n"}) {
    write_points("points.csv", points, header);
    expect_done(lensed_ + wand_keys_ + "background = 'points.csv'");

    EXPECT_LT(distance_error(), 0.005);
    EXPECT_GE(figure("/background/used"), 48);
    EXPECT_GT(figure("/background/left_out_rms_px"), figure("/background/rms_px"));
  }
  folder_.write("points.csv", "1,2,3,4,5,6\n");
  EXPECT_THAT(run(lensed_ + wand_keys_ + "background = 'points.csv'").messages,
              HasSubstr("points.csv:1: the row has 6 cells"));
}

TEST_F(LabJobs, MatchBackgroundDotsThatHaveNoLabels) {
  write_recording("wand.csv", digitised(20));
  const Sightings seen = observe_points(truth_, scatter_points(40, {0, 0, 1}, 2), {0.5});
  std::string text = "frame,camera,x,y\n";
  for (int point = 0; point < 40; ++point) {
    for (const Sighting& view : seen.of(point))
      text += fmt::format("{},cam{},{},{}\n", point % 8, view.camera + 1, view.x_px, view.y_px);
  }
  folder_.write("points.csv", text);

  expect_done(lensed_ + wand_keys_ + "background = 'points.csv'");

  EXPECT_NEAR(figure("/background/used"), 39, 1);
  EXPECT_LT(figure("/background/rms_px"), 0.5 * std::sqrt(2));
}

TEST_F(LabJobs, ReportTheSpreadThatNewWandsShow) {
  write_recording("wand.csv", digitised(14));
  write_recording("new.csv",
                  record_target(wand_, truth_, picked_poses(150, {4, 4, 2}, 14), {0.5, 0, 0, 2}));

  expect_done(sized_ + wand_keys_ +
              "[[take]]\nname = 'new'\nobservations = 'new.csv'\nsync = 'off'");

  // The take's residual has the points free, and so is the lesser by sqrt(10 / 11).
  EXPECT_NEAR(figure("/left_out_rms_px") / item("new").at("rms_px").get<double>(), 1.05, 0.25);
  EXPECT_LT(figure("/rms_px"), 0.85 * figure("/left_out_rms_px"));
}

TEST_F(LabJobs, RefineGivenLensesOnlyWhereAskedAndWrong) {
  write_recording("wand.csv", digitised(60));
  std::vector<Camera> given = truth_;
  for (Camera& camera : given) camera.lens.fx *= 1.03, camera.lens.fy *= 1.03;
  folder_.write("lenses.toml", cameras_as_toml(given, ""));

  expect_done(lensed_ + wand_keys_);
  EXPECT_EQ(solved_cameras()[1].lens.fx, given[1].lens.fx);

  expect_done(lensed_ + "refine_lenses = true\n" + wand_keys_);
  EXPECT_NEAR(solved_cameras()[1].lens.fx / truth_[1].lens.fx, 1, 0.005);
  EXPECT_LT(distance_error(), 0.005);
}

TEST_F(LabJobs, AddTheFrameOffsetsThatAreGiven) {
  Recording recording = digitised(30);
  for (int frame = 0; frame < 30; ++frame) {
    std::erase_if(recording.frames[frame].views, [](const View& view) { return view.camera == 1; });
    if (const View* view = frame < 27 ? recording.frames[frame + 3].view_of(1) : nullptr) {
      for (const Dot& dot : view->dots) recording.frames[frame].add(dot);
    }
  }
  write_recording("wand.csv", recording);

  expect_done(lensed_ + "frame_offsets = { cam2 = 3 }\n" + wand_keys_);

  EXPECT_LT(distance_error(), 0.003);
  EXPECT_EQ(item()["offsets_frames"].dump(), R"({"cam1":0.0,"cam2":3.0,"cam3":0.0,"cam4":0.0})");
  EXPECT_THAT(run(lensed_ + "frame_offsets = { cam2 = 2.5 }\n" + wand_keys_).messages,
              HasSubstr("part of a frame"));
}

TEST_F(LabJobs, TakeTheVerticalFromAPlumbLineOrAThrownBall) {
  write_recording("wand.csv", digitised(40));
  const std::string job =
      lensed_ + wand_keys_ + "[calibration.origin]\nobservations = 'axis.csv'\n";
  const auto expect_heights = [&] {
    for (int index = 0; const Camera& camera : solved_cameras())
      EXPECT_NEAR(centre_of(camera).z(), centre_of(truth_[index++]).z(), 0.03);
  };
  write_points("axis.csv", std::array{Eigen::Vector3d(0.3, 0, 2), Eigen::Vector3d(0.3, 0, 0.2)});
  expect_done(job + "object = 'plumb-line'\nheight = 2");
  expect_heights();

  std::vector<Eigen::Vector3d> flight;
  for (double time = 0; time < 1; time += 0.01)
    flight.emplace_back(2 * time - 1, time, 0.5 + 5 * time - 9.80665 / 2 * time * time);
  write_points("axis.csv", flight);
  expect_done(job + "object = 'thrown'\nheight = 0.5\nrate = 100");
  expect_heights();
  EXPECT_NEAR(figure("/gravity_percent"), 100, 0.5);
  EXPECT_THAT(run(job + "object = 'thrown'\nrate = 120").messages, HasSubstr("% of gravity"));

  for (Eigen::Vector3d& point : flight) point.z() = 0.5 + std::abs(point.z() - 1.4);
  write_points("axis.csv", flight);
  EXPECT_THAT(run(job + "object = 'thrown'").messages, HasSubstr("does not follow a parabola"));
}

TEST_F(LabJobs, TakeLensesFromEachCamerasOwnBoardAndPosesFromPose2SimsClicks) {
  Recording own{make_board(7, 6, 0.3, true)};
  for (int camera = 0; camera < 4; ++camera) {
    const Recording all =
        record_target(own.target, truth_, picked_poses(40, {4, 4, 2}, camera), {0.1});
    own.frames.resize(all.frames.size());
    for (const Frame& frame : all.frames) {
      own.frames[frame.number].number = frame.number;
      if (const View* view = frame.view_of(camera)) own.frames[frame.number].views.push_back(*view);
    }
  }
  write_recording("own.csv", own);
  const std::string lenses_alone =
      sized_ +
      "[calibration.lenses]\nobservations = 'own.csv'\nsquares = [7, 6]\nsquare_size = 0.3\n";
  expect_done(lenses_alone);
  for (int index = 0; const Camera& camera : solved_cameras()) {
    EXPECT_FALSE(camera.has_pose);
    EXPECT_NEAR(camera.lens.fx / truth_[index++].lens.fx, 1, 0.005);
  }

  const std::vector<Eigen::Vector3d> points = scatter_points(10, {0, 0, 1}, 2.2);
  nlohmann::json clicks{{"intrinsics", nlohmann::json::array()}};
  for (int index = 0; index < 4; ++index) {
    nlohmann::json entry{{"cam_name", fmt::format("cam0{}_ext.png", index + 1)}};
    for (const Eigen::Vector3d& point : std::span(points).subspan(index % 2, 9)) {
      const Eigen::Vector2d px = pixel_of(truth_[index], point).value();
      for (const double value : px) entry["image_points_2d"].push_back(std::round(value));
      for (const double value : point) entry["object_points_3d"].push_back(value);
    }
    clicks["extrinsics"].push_back(entry);
  }
  folder_.write("Image_points.json", clicks.dump(4));
  expect_done(lenses_alone + "[calibration.scene]\nmarks = 'Image_points.json'");
  for (int index = 0; const Camera& camera : solved_cameras())
    EXPECT_LT((centre_of(camera) - centre_of(truth_[index++])).norm(), 0.04);
  // A click is up to half a pixel off, which is 2 mm at 5 m.
  EXPECT_THAT(figure("/error_units"), testing::AllOf(testing::Gt(0.0005), testing::Lt(0.004)));
}

TEST_F(LabJobs, FindLensesAndPosesFromSurveyedPointsDespiteAWrongClick) {
  std::string points = "id,X,Y,Z\n", marks = "photo,id,x,y\n";
  for (int id = 0; const Eigen::Vector3d& point : scatter_points(25, {0, 0, 1}, 2.4)) {
    points += fmt::format("P{},{},{},{}\n", ++id, point.x() + 5e5, point.y() + 4e6, point.z());
    for (const Camera& camera : truth_) {
      const Eigen::Vector2d px = pixel_of(camera, point).value();
      const bool is_wrong = id == 3 && camera.name == "cam2";
      marks += fmt::format("{}.png,P{},{:.1f},{:.1f}\n", camera.name, id, px.x() + 60 * is_wrong,
                           px.y());
    }
  }
  folder_.write("scene.csv", points), folder_.write("clicks.csv", marks);

  expect_done(sized_ + "[calibration.scene]\npoints = 'scene.csv'\nmarks = 'clicks.csv'");

  EXPECT_EQ(figure("/cameras/1/used"), 24);
  EXPECT_LT(
      (centre_of(solved_cameras()[1]) - centre_of(truth_[1]) - Eigen::Vector3d(5e5, 4e6, 0)).norm(),
      0.03);
}

}  // namespace
}  // namespace recto::test
