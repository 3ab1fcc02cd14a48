// The world that a calibration ends in, and the pixels that its takes are counted in.
#include <fmt/format.h>

#include "examples/markers/synthetic_recording.hpp"
#include "host/base/file.hpp"
#include "host/geometry/camera.hpp"
#include "host/io/cameras/camera_file.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "host/io/table/table.hpp"
#include "tests/pipeline/calibration/job_folder.hpp"

namespace recto::test {
namespace {

using namespace calibration;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// How a program writes its pixels.
struct Counting {
  int first_pixel = 0;
  bool y_up = false;

  Eigen::Vector2d of(const Eigen::Vector2d& px) const {
    return {px.x() + first_pixel, (y_up ? 1079 - px.y() : px.y()) + first_pixel};
  }
};

class Worlds : public CalibrationJobs {
 protected:
  static constexpr const char* unknown_lenses = "[calibration]\nimage_size = [1920, 1080]\n";
  static constexpr const char* wand_table =
      "[calibration.wand]\nobservations = 'wand.csv'\npositions = [0, 0.5]\n";
  static constexpr const char* board_table =
      "[calibration.board]\nobservations = 'board.csv'\nsquares = [7, 6]\nsquare_size = 0.2\n";
  static constexpr const char* origin_table = "[calibration.origin]\nobservations = 'floor.csv'\n";
  static constexpr const char* frame_markers =
      "markers = { 0 = [0, 0, 0], 1 = [0.8, 0, 0], 2 = [0, 0.5, 0] }\n";

  void write_long(const std::string& file, const Recording& recording,
                  Counting counting = {}) const {
    std::string text = "frame,camera,marker,x,y\n";
    for (const Frame& frame : recording.frames) {
      for (const View& view : frame.views) {
        for (const Dot& dot : view.dots) {
          const Eigen::Vector2d px = counting.of(dot.px);
          text += fmt::format("{},cam{},{},{},{}\n", frame.number, dot.camera + 1, dot.marker,
                              px.x(), px.y());
        }
      }
    }
    folder_.write(file, text);
  }

  // `axes` is "UV" for the present DLTdv, and "XY" for earlier ones.
  void write_xypts(const std::string& file, const Recording& recording, std::string_view axes,
                   Counting counting) const {
    const std::size_t cameras = rig_.size();
    std::vector<std::string> headings;
    for (std::size_t column = 0; column < 2 * cameras * recording.target.markers.size(); ++column) {
      headings.push_back(fmt::format("pt{}_cam{}_{}", column / 2 / cameras + 1,
                                     column / 2 % cameras + 1, axes[column % 2]));
    }
    std::string text = fmt::format("{}\n", fmt::join(headings, ","));
    for (const Frame& frame : recording.frames) {
      std::vector<double> row(headings.size(), NAN);
      for (const View& view : frame.views) {
        for (const Dot& dot : view.dots) {
          Eigen::Vector2d::Map(&row[2 * (dot.marker * cameras + dot.camera)]) = counting.of(dot.px);
        }
      }
      text += fmt::format("{}\n", fmt::join(row, ","));
    }
    folder_.write(file, text);
  }

  Recording record(const Target& target, const std::vector<Pose>& path) const {
    return record_target(target, rig_, path, {.noise_px = 0.1});
  }
  Recording waved() const { return record(wand_, path_); }
  Recording laid_frame() const {
    return record({Target::Shape::frame, {{0, 0, 0}, {0.8, 0, 0}, {0, 0.5, 0}}},
                  {10, Pose::Identity()});
  }

  // The board is carried about face up, and then laid with its corner at the origin.
  void write_board(bool counts_from_bottom, Counting counting) const {
    const Target board = make_board(7, 6, 0.2, false);
    const Pose face_up = make_pose(Eigen::Vector3d(1, -1, -1).asDiagonal(), {0, 6 * 0.2, 0});
    std::vector<Pose> path;
    for (const Eigen::Vector3d& draw : scatter_points(60, Eigen::Vector3d::Zero(), 2)) {
      path.push_back(chained(make_pose(axes_from({1, draw.z(), -draw.x()}, {draw.x(), draw.y(), 1}),
                                       {draw.y() - 0.7, draw.z() - 0.6, 0.7 + draw.x() / 2}),
                             face_up));
    }
    for (auto [file, recording] : {std::pair("board.csv", record(board, path)),
                                   std::pair("floor.csv", record(board, {face_up}))}) {
      for (Frame& frame : recording.frames) {
        for (View& view : frame.views) {
          for (Dot& dot : view.dots) {
            if (counts_from_bottom) dot.marker = 6 * (4 - dot.marker / 6) + dot.marker % 6;
          }
        }
      }
      write_long(file, recording, counting);
    }
  }

  double worst_camera_miss() const {
    const std::vector<Camera> solved = solved_cameras();
    double worst = 0;
    for (std::size_t camera = 0; camera < rig_.size(); ++camera) {
      worst = std::max(worst, (centre_of(solved.at(camera)) - centre_of(rig_[camera])).norm());
    }
    return worst;
  }

  // Of the take "walk", whose markers are the wand's.
  double rms_miss() const {
    const Table table(read_file(folder_ / "out/walk.csv"), {});
    RowReader row = table.rows();
    double squares = 0, count = 0;
    EXPECT_TRUE(row.next());  // The header.
    for (; row.next(); ++count) {
      const bool is_tip = row.text(1) == "1" || row.text(1) == "pt2";
      const Eigen::Vector3d truth =
          transformed(path_.at(row.whole_number(0)), wand_.markers[is_tip]);
      squares +=
          (Eigen::Vector3d(row.number(2), row.number(3), row.number(4)) - truth).squaredNorm();
    }
    return std::sqrt(squares / count);
  }

  Ended run_take(const std::string& cameras, const std::string& keys = "") const {
    return run(
        fmt::format("[cameras]\n{}\n[[take]]\nobservations = 'walk.csv'\n{}", cameras, keys));
  }

  std::string said(const std::string& name = "cameras") const {
    return item(name).value("reason", "") + item(name)["warnings"].dump();
  }

  std::vector<Camera> rig_ =
      make_camera_ring({.cameras = 3, .centre = {0, 0, 1.2}, .distorts = false});
  const Target wand_ = make_wand(std::array{0.0, 0.5});
  const std::vector<Pose> path_ = wave_through({0, 0, 1.2}, {4, 4, 2.2}, 150);
};

// A pixel spans about 4 mm in the volume, and the noise is a tenth of one.
constexpr double sound_miss = 0.001;

TEST_F(Worlds, EveryPairingOfFirstPixelsGivesTheTruePoints) {
  std::vector<Camera> matlabs = rig_;
  for (Camera& camera : matlabs) ++camera.lens.cx, ++camera.lens.cy;
  folder_.write("opencv.toml", cameras_as_toml(rig_, "m"));
  folder_.write("matlab.toml", cameras_as_toml(matlabs, "m"));
  folder_.write("from-0.csv", cameras_as_dlt(rig_));
  folder_.write("from-1.csv", cameras_as_dlt(rig_, 1));
  const std::pair<std::string, int> tables[] = {{"", 0}, {"UV", 1}, {"XY", 1}, {"XY", 0}};
  for (const auto& [axes, first] : tables) {
    axes.empty() ? write_long("walk.csv", waved())
                 : write_xypts("walk.csv", waved(), axes, {first});
    for (const auto& [file, own_first] :
         {std::pair("opencv.toml", 0), {"matlab.toml", 1}, {"from-0.csv", 0}, {"from-1.csv", 1}}) {
      if (axes == "XY" && first == 0 && file == std::string("matlab.toml"))
        continue;  // Two wrongs.
      SCOPED_TRACE(fmt::format("{} from {} with {}", axes, first, file));

      ASSERT_EQ(run_take(fmt::format("file = '{}'", file)).status, 0);

      EXPECT_LT(rms_miss(), sound_miss);
      EXPECT_EQ(item("walk")["pixel_shift"], own_first - first);
      EXPECT_THAT(item("walk")["warnings"], IsEmpty());
    }
  }
}

TEST_F(Worlds, DltdvSevenCountsFromOneAtTheBottom) {
  folder_.write("rig.toml", cameras_as_toml(rig_, "m"));
  write_xypts("walk.csv", waved(), "XY", {1, true});

  ASSERT_EQ(run_take("file = 'rig.toml'", "y_from = 'bottom'").status, 0);

  EXPECT_LT(rms_miss(), sound_miss);
}

TEST_F(Worlds, AFirstPixelThatParallelCamerasCannotTellIsAskedFor) {
  rig_ = {rig_[0], rig_[0]};
  rig_[1].name = "cam2", rig_[1].camera_from_world(0, 3) -= 2;
  folder_.write("rig.toml", cameras_as_toml(rig_, "m"));
  write_xypts("walk.csv", waved(), "XY", {0});

  run_take("file = 'rig.toml'");
  EXPECT_THAT(said("walk"), HasSubstr("first_pixel"));
  const double as_dltdvs = rms_miss();

  run_take("file = 'rig.toml'", "first_pixel = 0");
  EXPECT_THAT(item("walk")["warnings"], IsEmpty());
  EXPECT_LT(rms_miss(), as_dltdvs / 2);
}

TEST_F(Worlds, ADltdvWandGivesLensesFromZeroAndCoefficientsFromOne) {
  write_xypts("wand.csv", waved(), "UV", {1});
  write_long("floor.csv", laid_frame());
  write_long("walk.csv", waved());
  folder_.write("lenses.toml", cameras_as_toml(rig_, ""));

  ASSERT_EQ(run(std::string("[calibration]\nintrinsics = 'lenses.toml'\nformats = ['dlt']\n") +
                wand_table + origin_table + frame_markers + "[[take]]\nobservations = 'walk.csv'")
                .status,
            0);

  EXPECT_LT(rms_miss(), 2 * sound_miss);
  EXPECT_EQ(item("walk")["pixel_shift"], 0);
  const Pose matrix =
      read_cameras(std::array{folder_ / "out/cameras.dlt.csv"}).cameras[1].camera_from_world;
  const Eigen::Vector3d point(0.1, -0.1, 0.4), seen = transformed(matrix, point);
  EXPECT_LT(
      recto::residual_px(rig_[1], point, seen.head<2>() / seen.z() - Eigen::Vector2d(1, 1)).norm(),
      0.3);
}

TEST_F(Worlds, ABoardOnTheFloorHasTheCamerasAboveWhicheverRowItIsCountedFrom) {
  for (const bool counts_from_bottom : {false, true}) {
    write_board(counts_from_bottom, {});

    ASSERT_EQ(run(std::string(unknown_lenses) + board_table + origin_table).status, 0) << said();

    EXPECT_LT(worst_camera_miss(), 0.05);
    EXPECT_THAT(said(), Not(HasSubstr("mirror")));
  }
}

TEST_F(Worlds, ABoardWhoseYCountsFromTheBottomFailsUntilTheJobSaysSo) {
  write_board(false, {.y_up = true});

  for (const char* origin : {"", origin_table}) {
    EXPECT_EQ(run(std::string(unknown_lenses) + board_table + origin).status, 1);
    EXPECT_THAT(said(), HasSubstr("y counts from the bottom"));
  }
  ASSERT_EQ(
      run(std::string(unknown_lenses) + board_table + "y_from = 'bottom'\n" + origin_table).status,
      0);
  EXPECT_LT(worst_camera_miss(), 0.05);
}

TEST_F(Worlds, CamerasUnderAnLFrameFailWithTheOneCause) {
  const std::string job = std::string(unknown_lenses) + wand_table + origin_table;
  write_long("wand.csv", waved());
  write_long("floor.csv", laid_frame());
  EXPECT_EQ(run(job + "markers = { 0 = [0, 0, 0], 1 = [0, 0.8, 0], 2 = [0.5, 0, 0] }").status, 1);
  EXPECT_THAT(said(), AllOf(HasSubstr("axes of `markers`"), Not(HasSubstr("y_from"))));

  write_long("wand.csv", waved(), {.y_up = true});
  write_long("floor.csv", laid_frame(), {.y_up = true});
  EXPECT_EQ(run(job + frame_markers).status, 1);
  EXPECT_THAT(said(), AllOf(HasSubstr("y counts from the bottom"), Not(HasSubstr("`markers`"))));
}

TEST_F(Worlds, AMirroredWandIsCaughtAloneAndOnTheFloor) {
  const std::string job = std::string(unknown_lenses) + wand_table;
  const Pose second = make_pose(axes_from({0, 1, 0}, {0, 0, 1}), {-1, 0.5, 0});
  write_long("wand.csv", waved());
  run(job);
  EXPECT_THAT(item()["warnings"], IsEmpty());

  write_long("wand.csv", waved(), {.y_up = true});
  run(job);
  EXPECT_THAT(said(), HasSubstr("look up at the wand"));
  write_long("floor.csv", record(wand_, {Pose::Identity(), second}), {.y_up = true});
  run(job + origin_table);
  EXPECT_THAT(said(), HasSubstr("images of the floor are upside down"));
  write_long("floor.csv", record(wand_, {Pose::Identity()}), {.y_up = true});
  EXPECT_EQ(run(job + origin_table).status, 1);
  EXPECT_THAT(said(), HasSubstr("below the floor"));

  write_xypts("wand.csv", waved(), "XY", {1, true});
  EXPECT_EQ(run(job).status, 1);
  for (const char* y_from : {"y_from = 'bottom'", "y_from = 'top'"}) {
    EXPECT_EQ(run(job + y_from).status, 0);
    EXPECT_THAT(item()["warnings"], IsEmpty());
  }
}

TEST_F(Worlds, TheStatedErrorOfACalibrationIsThatOfItsPoints) {
  for (const double noise_px : {0.05, 0.3, 1.0}) {
    // The frame's long arm is 2 mm higher than the job says, which tilts the floor.
    const Target frame{Target::Shape::frame, {{0, 0, 0}, {0.8, 0, noise_px * 0.002}, {0, 0.5, 0}}};
    write_long("wand.csv", record_target(wand_, rig_, path_, {noise_px}));
    write_long("floor.csv",
               record_target(frame, rig_, std::vector<Pose>(10, Pose::Identity()), {noise_px}));
    write_long("walk.csv", record_target(wand_, rig_, path_, {.noise_px = noise_px, .seed = 2}));

    ASSERT_EQ(run(std::string(unknown_lenses) + wand_table + origin_table + frame_markers +
                  "[[take]]\nobservations = 'walk.csv'")
                  .status,
              0);

    const double stated = item().at("error_units").get<double>();
    EXPECT_THAT(rms_miss() / stated, AllOf(testing::Gt(1 / 3.0), testing::Lt(3)));
  }
}

TEST_F(Worlds, ACameraFileThatIsUpsideDownIsNamedUnlessTheTakeTurnsItOver) {
  write_long("walk.csv", waved());
  for (Camera& camera : rig_) camera.camera_from_world.middleCols<2>(1) *= -1;
  folder_.write("rig.toml", cameras_as_toml(rig_, "m"));
  folder_.write("rig.csv", cameras_as_dlt(rig_));

  for (const char* file : {"file = 'rig.toml'", "file = 'rig.csv'"}) {
    run_take(file);
    EXPECT_THAT(said("walk"), HasSubstr("upside down"));
    run_take(file, "axes = ['X', '-Y', '-Z']");
    EXPECT_THAT(item("walk")["warnings"], IsEmpty());
    EXPECT_LT(rms_miss(), sound_miss);
  }
}

TEST_F(Worlds, ATrcOrC3dIsNeitherGivenARateNorRoundedToMapCoordinates) {
  write_long("walk.csv", waved());
  for (Camera& camera : rig_) {
    camera.camera_from_world.col(3) -=
        camera.camera_from_world.leftCols<2>() * Eigen::Vector2d(5e5, 54e5);
  }
  folder_.write("rig.toml", cameras_as_toml(rig_, "m"));

  EXPECT_EQ(run_take("file = 'rig.toml'", "formats = ['trc']").status, 1);
  EXPECT_THAT(said("walk"), HasSubstr("no `rate`"));
  EXPECT_EQ(run_take("file = 'rig.toml'", "formats = ['c3d']\nrate = 60").status, 1);
  EXPECT_THAT(said("walk"), HasSubstr("origin = [500000, 5400000, "));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "out/walk.c3d"));
  EXPECT_EQ(
      run_take("file = 'rig.toml'", "formats = ['c3d']\nrate = 60\norigin = [5e5, 54e5, 0]").status,
      0);
}

}  // namespace
}  // namespace recto::test
