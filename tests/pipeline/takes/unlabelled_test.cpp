#include <fmt/core.h>

#include <numbers>
#include <random>

#include "examples/markers/synthetic_crowd.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "host/io/image/image_writer.hpp"
#include "tests/pipeline/takes/take_runs.hpp"
#include "tests/support/discs.hpp"
#include "tests/support/picture.hpp"

namespace recto {
namespace {

using Eigen::Vector3d;
using testing::HasSubstr;

class UnlabelledTakes : public test::TakeRuns {
 protected:
  void write_crowd(const Crowd& crowd, int lag_of_cam2 = 0, int seed = 1) {
    std::vector<std::string> rows;
    for (const DotFrame& frame : crowd.frames) {
      for (const Sighting& dot : frame.dots) {
        rows.push_back(fmt::format("{},cam{},{:.3f},{:.3f}\n",
                                   frame.number + (dot.camera == 1 ? lag_of_cam2 : 0),
                                   dot.camera + 1, dot.x_px, dot.y_px));
      }
    }
    std::ranges::shuffle(rows, std::mt19937(seed));
    std::string text = "frame,camera,x,y\n";
    for (const std::string& row : rows) text += row;
    folder.write("crowd.csv", text);
    folder.write("rig.toml", cameras_as_toml(crowd.cameras, "m"));
  }

  CrowdScore score(const Crowd& crowd) const {
    CrowdScore all(crowd.truth);
    for (const auto& [key, position] : positions_in(csv("crowd"))) {
      all.add(key.first, std::hash<std::string>()(key.second), position);
    }
    return all;
  }

  std::string warnings() const { return item("crowd")["warnings"].dump(); }

  const std::string rig = "[cameras]\nfile = 'rig.toml'\n";
  const std::string take = rig + "[[take]]\nobservations = 'crowd.csv'\n";
};

TEST_F(UnlabelledTakes, TheWandExampleGoesFromDotsToC3d) {
  ASSERT_EQ(test::run_recto({"example", "wand", folder.path()}).status, 0);
  ASSERT_EQ(test::run_recto({"run", folder / "job.toml"}).status, 0);

  EXPECT_TRUE(read_file(folder / "walk.csv") ==
              read_file(test::source_path("configs/wand/walk.csv")));
  const test::Positions truth = positions_in(read_file(folder / "true-walk.csv"));
  const test::Positions solved = positions_in(csv("walk"));
  EXPECT_EQ(solved.size(), truth.size());
  for (const auto& [key, position] : solved) {
    double nearest = HUGE_VAL;
    for (auto at = truth.lower_bound({key.first, ""}); at != truth.lower_bound({key.first + 1, ""});
         ++at) {
      if (key.second.starts_with("track") || key == at->first) {
        nearest = std::min(nearest, (at->second - position).norm());
      }
    }
    ASSERT_LT(nearest, 0.01) << key.first << key.second;
  }
  EXPECT_EQ(item("walk")["markers"], 15);
  EXPECT_EQ(item("walk")["filled"], Json({{"body", 15}, {"spline", 4}}));
  EXPECT_THAT(item("walk")["warnings"], testing::IsEmpty());
  EXPECT_THAT(csv("walk"), testing::ContainsRegex("\n30,racket:tip,[-0-9.,]*,0,,,,,body\n"));
  const test::Positions poses = positions_in(csv("walk.bodies"));
  for (int frame = 0; frame < 60; ++frame) {
    EXPECT_LT((poses.at({frame, "racket"}) - truth.at({frame, "racket:grip"})).norm(), 0.005);
  }
  EXPECT_GT(std::filesystem::file_size(folder / "out/walk.c3d"), 60 * 15 * 16);
}

TEST_F(UnlabelledTakes, TracksCrossChunksAndDependOnNeitherRowsNorThreadsNorMemory) {
  const Crowd crowd = make_crowd({.frames = 300});
  write_crowd(crowd);
  ASSERT_EQ(run(take).status, 0);
  const std::string first = csv("crowd");

  EXPECT_THAT(first, testing::StartsWith(
                         "frame,marker,X,Y,Z,views,rms_px,sigma_x,sigma_y,sigma_z\n0,track1,"));
  EXPECT_GE(score(crowd).found_share(), 0.995);
  EXPECT_LE(score(crowd).ghost_share(), 0.001);
  EXPECT_EQ(score(crowd).tracks(), 50);
  EXPECT_NEAR(item("crowd")["noise_px"].get<double>(), 0.2, 0.005);
  EXPECT_EQ(warnings(), "[]");

  write_crowd(crowd, 0, 2);
  ASSERT_EQ(test::run_recto({"run", folder / "job.toml", "--threads", "1", "--force"}).status, 0);
  EXPECT_TRUE(csv("crowd") == first);
}

TEST_F(UnlabelledTakes, ShortTracksAreDropped) {
  // Ten markers are seen throughout, and ten for 40 frames and later for 60.
  Crowd crowd = make_crowd({.markers = 20, .frames = 120});
  MarkerPaths seen = crowd.truth;
  for (int frame = 40; frame < 60; ++frame) seen[frame].resize(10);
  crowd.frames = observe_dots(crowd.cameras, seen, {0.2}, 3);
  write_crowd(crowd);

  ASSERT_EQ(run(take + "max_occlusion_frames = 19\nmin_track_frames = 50").status, 0);

  EXPECT_EQ(score(crowd).tracks(), 20);
  EXPECT_EQ(score(crowd).purity(), 1);
  EXPECT_EQ(item("crowd")["points"]["solved"], 10 * 120 + 10 * 60);
}

TEST_F(UnlabelledTakes, ACameraOutOfStepIsMendedOrElseNamedWithItsOffset) {
  const Crowd crowd = make_crowd({.cameras = 4, .markers = 15, .flaws = {0.2}});
  write_crowd(crowd, 3);

  ASSERT_EQ(run(take).status, 0);
  EXPECT_EQ(item("crowd")["offsets_frames"]["cam2"], -3);
  EXPECT_EQ(score(crowd).found_share(), 1);

  run(take + "sync = 'off'");
  EXPECT_THAT(warnings(), testing::AllOf(HasSubstr("3 frame(s) later"),
                                         HasSubstr(R"(Set frame_offsets = { \"cam2\" = -3 })")));

  ASSERT_EQ(run(take + "frame_offsets = { cam2 = -3 }").status, 0);
  EXPECT_EQ(warnings(), "[]");
  EXPECT_EQ(score(crowd).found_share(), 1);
  EXPECT_EQ(item("crowd")["last_frame"], 119);
}

TEST_F(UnlabelledTakes, AMovedCameraIsNamedAndSwappedAxesFail) {
  Crowd crowd = make_crowd({.cameras = 5, .markers = 15, .frames = 30});
  crowd.cameras[2].lens.cy += 9;
  write_crowd(crowd);

  ASSERT_EQ(run(take).status, 0);
  EXPECT_THAT(warnings(), HasSubstr("\\\"cam3\\\" disagrees"));

  EXPECT_EQ(run(take + "columns = { x = 'y', y = 'x' }").status, 1);
  EXPECT_THAT(item("crowd")["reason"], HasSubstr("x and y look swapped"));
}

TEST_F(UnlabelledTakes, ImagesGiveDotsAndTracksWithoutTheFixedReflection) {
  Crowd crowd = make_crowd({.cameras = 3, .markers = 3, .frames = 12, .rate_hz = 15});
  for (Camera& camera : crowd.cameras) {
    camera.width_px = 320, camera.height_px = 240;
    camera.lens = {.fx = 300, .fy = 300, .cx = 160, .cy = 120};
    create_folder(folder / "film" / camera.name);
    for (int frame = 0; frame < 12; ++frame) {
      std::vector<test::Disc> discs{{12, 9, 5}};
      for (const Vector3d& marker : crowd.truth[frame]) {
        const Eigen::Vector2d pixel = pixel_in_image(camera, marker).value();
        discs.push_back({pixel.x(), pixel.y(), 4});
      }
      const test::Picture picture(320, 240, {1, 1}, [&](int x, int y, int) {
        return 10 + 200 * test::disc_cover(discs, x, y);
      });
      write_image(folder / "film" / camera.name / fmt::format("take7_{}.png", frame),
                  picture.view(), {.file_format = ImageFormat::png});
    }
  }
  folder.write("rig.toml", cameras_as_toml(crowd.cameras, "m"));
  const std::string job =
      rig + "[[take]]\nname = 'crowd'\nimages = 'film'\n[dots]\nimages = 'film/cam*'\n";

  ASSERT_EQ(run(job).status, 0);
  EXPECT_EQ(score(crowd).found_share(), 1);
  EXPECT_EQ(score(crowd).tracks(), 3);
  EXPECT_EQ(item("dots")["dots"], 3 * 3 * 12);
  EXPECT_THAT(warnings(), HasSubstr("1 dot(s) never move"));

  ASSERT_EQ(run(job + "mask_fixed = false").status, 0);
  EXPECT_EQ(item("dots")["dots"], 3 * 4 * 12);

  folder.write("film/cam1/take7_0.png", "damaged");
  const std::string whole = read_file(folder / "film/cam2/take7_5.png");
  folder.write("film/cam2/take7_5.png", whole.substr(0, whole.size() / 2));
  ASSERT_EQ(run(job).status, 0);
  EXPECT_EQ(item("dots")["dots"], 3 * (3 * 12 - 2));
  EXPECT_EQ(score(crowd).found_share(), 1);
  EXPECT_THAT(warnings(), testing::AllOf(HasSubstr("cam1/take7_0.png is left out"),
                                         HasSubstr("cam2/take7_5.png is left out")));
}

// One labelled marker circles at 1 Hz and shakes at 30 Hz. It is hidden twice.
TEST_F(UnlabelledTakes, LabelledTakesAreFilledAndFilteredWithoutSeamsAndOnlyIfAsked) {
  const std::vector<Camera> cameras = make_camera_ring({.cameras = 3});
  const auto circle = [](double seconds) {
    const double angle = 2 * std::numbers::pi * seconds;
    return Vector3d(0.3 * std::cos(angle), 0.3 * std::sin(angle), 1);
  };
  std::string text = "frame,camera,marker,x,y\n";
  for (int frame = 0; frame < 900; ++frame) {
    if ((frame >= 126 && frame < 131) || (frame >= 800 && frame < 811)) continue;
    const Vector3d at = circle(frame / 120.0) + 0.002 * (circle(frame / 4.0) - Vector3d::UnitZ());
    for (const Sighting& view : observe_points(cameras, {&at, 1}, {}).views) {
      text += fmt::format("{},cam{},p,{},{}\n", frame, view.camera + 1, view.x_px, view.y_px);
    }
  }
  folder.write("crowd.csv", text);
  folder.write("rig.toml", cameras_as_toml(cameras, "m"));
  ASSERT_EQ(run(take).status, 0);
  EXPECT_EQ(positions_in(csv("crowd")).size(), 900 - 5 - 11);

  ASSERT_EQ(run(take + "rate = 120\nfill = 'spline'\nlowpass_hz = 8").status, 0);

  const test::Positions path = positions_in(csv("crowd"));
  EXPECT_EQ(path.size(), 900 - 11);
  EXPECT_LT((path.at({128, "p"}) - circle(128 / 120.0)).norm(), 0.002);
  for (int frame = 170; frame < 760; ++frame) {
    ASSERT_LT((path.at({frame, "p"}) - circle(frame / 120.0)).norm(), 4e-5) << frame;  // Of 600e-6.
  }
}

TEST_F(UnlabelledTakes, WrongSettingsAreJobErrorsWithTheirRemedy) {
  write_crowd(make_crowd({.cameras = 3, .markers = 2, .frames = 2}));
  const std::pair<const char*, const char*> cases[] = {
      {"frame_offsets = { cam9 = 1 }", "no camera \"cam9\""},
      {"lowpass_hz = 6", "rate"},
      {"rate = 10\nlowpass_hz = 6", "to 4.5"},
      {"fill = 'body'", "[[body]]"},
      {"fill = 'linear'", "cannot hold \"linear\""},
      {"bodies = ['bat']", "no body \"bat\""},
      {"images = 'film'", "both"},
      {"[[body]]\nname = 'w'\nmarkers = { a = [0, 0, 0], b = [1, 0, 0], c = [3, 0, 0] }",
       "not in line"},
      {"[dots]\nmin_diameter_px = 80", "80 to 50 pixels"}};
  for (const auto& [setting, message] : cases) {
    const test::Ended ended = run(take + setting);

    EXPECT_EQ(ended.status, 2) << setting;
    EXPECT_THAT(ended.messages, HasSubstr(message));
  }
}

}  // namespace
}  // namespace recto
