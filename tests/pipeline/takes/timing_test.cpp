// Cameras that are out of step, filming markers whose paths have a closed form.
#include <fmt/core.h>

#include <functional>
#include <numbers>
#include <random>

#include "examples/markers/synthetic_rig.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "host/markers/timing/dot_path.hpp"
#include "tests/pipeline/takes/take_runs.hpp"

namespace recto {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class TakeTiming : public test::TakeRuns {
 protected:
  // Up to 5 m/s at 60 frames a second, and never twice the same.
  Eigen::Vector3d swinging(double time, int marker) const {
    const Eigen::Array3d rates(0.071, 0.053, 0.043), phases(1, 2.3, 4.1);
    const Eigen::Array3d swing = (rates * (1 + 0.07 * marker) * time + phases * marker).sin();
    const Eigen::Array3d shake = (std::numbers::e * rates * time + phases * 2 * marker).sin();
    return Eigen::Array3d(0, 0, 1) + 0.3 * (phases * (marker + 1)).sin() +
           pace * (0.5 * swing + 0.05 * shake);
  }

  void lag_by(const std::vector<double>& lags) {
    time_of = [lags](int camera, int frame) { return frame + lags[camera]; };
  }

  std::vector<std::string> film() const {
    const std::vector<Camera> rig = make_camera_ring({.cameras = 5});
    folder.write("rig.toml", cameras_as_toml(std::span(rig).first(cameras), "m"));
    std::mt19937 engine(3);
    std::normal_distribution<double> noise(0, noise_px);
    std::uniform_real_distribution<double> chance;
    std::vector<std::string> rows;
    for (int camera = 0; camera < cameras; ++camera) {
      for (int frame = 0; time_of(camera, frame) < frames; ++frame) {
        for (int marker = 0; marker < markers; ++marker) {
          auto pixel = pixel_in_image(rig[camera], truth(time_of(camera, frame), marker));
          if (!pixel || chance(engine) < missing_share) continue;
          *pixel += bias_px * Eigen::Vector2d(std::sin(2 * camera), std::cos(5 * camera));
          for (double& coordinate : *pixel) coordinate += noise(engine);
          if (chance(engine) < wrong_share) pixel->y() += 20 + 100 * chance(engine);
          rows.push_back(fmt::format("{},cam{},{},{:.2f},{:.2f}\n", frame, camera + 1, marker,
                                     pixel->x(), pixel->y()));
        }
      }
    }
    return rows;
  }

  void write(const std::vector<std::string>& rows) const {
    std::string text = is_labelled ? "frame,camera,marker,x,y\n" : "frame,camera,unused,x,y\n";
    for (const std::string& row : rows) text += row;
    folder.write("take.csv", text);
  }

  Json solve(const std::string& keys = "") {
    write(film());
    const test::Ended ended =
        run("[cameras]\nfile = 'rig.toml'\n[[take]]\nobservations = 'take.csv'\n" + keys);
    EXPECT_EQ(ended.status, 0) << ended.messages;
    return item("take");
  }

  // Without the one point in a hundred that is worst, as those are with two views and a wrong one.
  double true_error() const {
    std::vector<double> squares;
    for (const auto& [key, position] : positions_in(csv("take"))) {
      double& nearest = squares.emplace_back(HUGE_VAL);
      for (int marker = 0; marker < markers; ++marker) {
        if (is_labelled && std::to_string(marker) != key.second) continue;
        nearest = std::min(nearest, (position - truth(key.first, marker)).squaredNorm());
      }
    }
    EXPECT_GT(squares.size(), 0.85 * frames * markers);
    std::ranges::sort(squares);
    if (wrong_share > 0) squares.resize(99 * squares.size() / 100);
    return std::sqrt(Eigen::VectorXd::Map(squares.data(), std::ssize(squares)).mean());
  }

  double error_in_step() {
    const auto given = std::exchange(time_of, [](int, int frame) { return frame; });
    solve();
    time_of = given;
    return true_error();
  }

  // The first camera keeps the true time.
  Json expect_mended(double error_ratio = 1.2) {
    SCOPED_TRACE(testing::Message() << cameras << " cameras, labelled " << is_labelled);
    const double in_step = error_in_step();
    Json take = solve();
    EXPECT_FALSE(take.contains("faults")) << take.dump();
    for (int camera = 0; camera < cameras; ++camera) {
      EXPECT_NEAR(take["offsets_frames"][fmt::format("cam{}", camera + 1)].get<double>(),
                  time_of(camera, 0), 0.03);
    }
    EXPECT_LT(true_error(), error_ratio * in_step);
    return take;
  }

  void expect_untouched() {
    solve("sync = 'off'");
    const std::string as_given = csv("take");
    const Json take = solve();
    EXPECT_FALSE(take.contains("clocks")) << take.dump();
    EXPECT_EQ(take["offsets_frames"].size(), cameras);
    for (const Json& offset : take["offsets_frames"]) EXPECT_EQ(offset, 0);
    EXPECT_TRUE(csv("take") == as_given);
  }

  int cameras = 4, frames = 300, markers = 8;
  double noise_px = 0.3, bias_px = 0, missing_share = 0, wrong_share = 0, pace = 1;
  bool is_labelled = true;
  std::function<double(int camera, int frame)> time_of = [](int, int frame) { return frame; };
  std::function<Eigen::Vector3d(double time, int marker)> truth =
      std::bind_front(&TakeTiming::swinging, this);
};

TEST_F(TakeTiming, FractionsOfAFrameAreMendedAndTheStatedErrorHolds) {
  lag_by({0, 0.45, -0.3, 0.06});
  for (const bool labelled : {true, false}) {
    for (const int count : {2, 4}) {
      is_labelled = labelled, cameras = count;
      const Json take = expect_mended();
      EXPECT_THAT(take["warnings"], IsEmpty());
      EXPECT_NEAR(take["error_units"].get<double>() / true_error(), 1.05, 0.2);
    }
  }
}

TEST_F(TakeTiming, GapsAndWrongViewsDoNotSpread) {
  lag_by({0, 0.5, -0.3, 0.2, 0.4});
  cameras = 5, missing_share = 0.15, wrong_share = 0.03;
  expect_mended();
}

TEST_F(TakeTiming, HundredsOfFramesAreFound) {
  lag_by({0, 212.5, -330.2, 3});
  frames = 700;
  for (const bool labelled : {true, false}) {
    is_labelled = labelled;
    EXPECT_EQ(expect_mended()["offsets_frames"]["cam4"], 3);
  }
}

TEST_F(TakeTiming, TheMajorityIsTheReferenceAndTheJobsOffsetsCount) {
  lag_by({5.25, 0, 0, 0});

  const Json take = solve("frame_offsets = { cam1 = 2 }");

  EXPECT_EQ(take["reference_camera"], "cam2");
  EXPECT_NEAR(take["offsets_frames"]["cam1"].get<double>(), 5.25, 0.03);
  EXPECT_EQ(take["clocks"].size(), 1);
}

TEST_F(TakeTiming, DroppedFramesAreMendedInAnyCamera) {
  time_of = [](int camera, int frame) {
    if (camera == 0) return frame + 2.0 * (frame >= 120);
    return frame + 0.3 * camera + (camera == 1 ? 4 * (frame >= 60) + (frame >= 230) : 0);
  };
  for (const auto& [labelled, count] : {std::pair(true, 2), {true, 4}, {false, 3}}) {
    is_labelled = labelled, cameras = count;
    const Json take = expect_mended();
    EXPECT_EQ(take.at("clocks")[0]["dropped"], Json::parse(R"([{"before_frame":120,"frames":2}])"));
    EXPECT_THAT(take["warnings"].dump(),
                HasSubstr("dropped 4 frames before its frame 60 and dropped 1 frame before its "
                          "frame 230"));
  }
}

TEST_F(TakeTiming, OtherRatesAreResampled) {
  cameras = 3;
  for (const auto& [rate, labelled] :
       {std::pair(59.94, true), {50, true}, {30, true}, {120, true}, {50, false}}) {
    SCOPED_TRACE(rate);
    is_labelled = labelled;
    time_of = [period = 60 / rate](int camera, int frame) {
      return camera == 1 ? period * frame + 20.3 : frame;
    };
    const Json take = expect_mended();
    EXPECT_NEAR(take.at("clocks")[0]["relative_rate"].get<double>(), rate / 60, 1e-4);
    EXPECT_THAT(take["warnings"].dump(), HasSubstr("frame rates differ"));
  }
}

TEST_F(TakeTiming, AWanderingClockIsFollowed) {
  cameras = 3, frames = 1200, markers = 4;
  time_of = [](int camera, int frame) {
    return frame + (camera == 2 ? 2e-4 * frame + 0.3 * std::sin(frame / 190.0) : 0);
  };
  EXPECT_THAT(expect_mended()["warnings"], IsEmpty());
}

TEST_F(TakeTiming, ATakeInStepIsUntouched) {
  expect_untouched();
  is_labelled = false;
  expect_untouched();
}

TEST_F(TakeTiming, NoiseAndBiasMakeUpNoLag) {
  pace = 0.03, noise_px = 2, bias_px = 5;
  expect_untouched();

  // At a steady speed, a shift of the image is exactly what a lag would look like.
  noise_px = 0.3, bias_px = 2;
  truth = [this](double time, int marker) -> Eigen::Vector3d {
    return swinging(0, marker) + Eigen::Vector3d(0.008, 0.003, 0.002) * (time - 150);
  };
  expect_untouched();
}

TEST_F(TakeTiming, TheResultIsTheSameForAnyOrderThreadsAndMemory) {
  lag_by({0, 0.45, -0.3, 2.2});
  frames = 900, markers = 10;
  solve();
  const std::string first = csv("take");
  std::vector<std::string> rows = film();
  std::ranges::shuffle(rows, std::mt19937(1));
  write(rows);

  ASSERT_EQ(
      test::run_recto({"run", folder / "job.toml", "--threads", "1", "--memory", "96MB"}).status,
      0);

  EXPECT_TRUE(csv("take") == first);
}

class DotPaths : public testing::Test {
 protected:
  static MarkedDot on_cubic(double time) {
    return {0, 100 + 20 * time + time * time, 50 - 3 * time + 0.1 * time * time * time};
  }

  DotPaths() {
    for (int tick = -path_reach; tick <= path_reach; ++tick) image(tick) = {on_cubic(tick)};
  }

  std::vector<MarkedDot>& image(int tick) { return images[path_reach + tick]; }

  double error_at(double part) {
    DotWindow window;
    for (int place = 0; place < path_length; ++place) {
      std::ranges::sort(images[place], precedes);
      window[place] = images[place];
    }
    const MarkedDot& dot = *std::ranges::find(image(0), on_cubic(0).x_px, &MarkedDot::x_px);
    const DotBetween between = dot_between(follow_dot(window, dot, 0.01), part, 0.01);
    return std::hypot(between.x_px - on_cubic(part).x_px, between.y_px - on_cubic(part).y_px);
  }

  std::array<std::vector<MarkedDot>, path_length> images;
};

TEST_F(DotPaths, ACubicIsExactAlsoBesideAWrongViewAndAtTheEndOfARun) {
  EXPECT_LT(error_at(0.5), 1e-9);
  image(1)[0].y_px += 30;
  EXPECT_LT(error_at(0.5), 1e-9);
  for (const int tick : {1, 2, 3}) image(tick).clear();
  EXPECT_LT(error_at(0.3), 1e-9);
}

TEST_F(DotPaths, ADotIsFollowedPastNearerOnes) {
  for (int tick = -path_reach; tick <= path_reach; ++tick) {
    for (const double y_px : {38, 61}) image(tick).push_back({0, 98 + y_px / 10, y_px});
  }
  EXPECT_LT(error_at(-0.4), 1e-9);
}

}  // namespace
}  // namespace recto
