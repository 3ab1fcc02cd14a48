// Takes that do not fit: generated motion with known truth, spoiled in one way at a time.
#include <fmt/core.h>

#include <Eigen/Geometry>
#include <functional>
#include <random>

#include "examples/markers/synthetic_rig.hpp"
#include "host/io/cameras/camera_writer.hpp"
#include "tests/pipeline/takes/take_runs.hpp"

namespace recto {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// One row of the table, before it is written.
struct Shot {
  int frame, camera, marker;
  Eigen::Vector2d px;
};

class Misfits : public test::TakeRuns {
 protected:
  static constexpr int parts = 5;

  // No two cameras are alike, so that no other order of them fits.
  void set_up_rig(int count) {
    cameras = make_camera_ring({.cameras = count});
    for (int camera = 0; camera < count; ++camera) {
      cameras[camera].camera_from_world.col(3) +=
          0.3 * Eigen::Vector3d(std::sin(camera + 1), std::sin(2 * camera), std::cos(3 * camera));
    }
    folder.write("rig.toml", cameras_as_toml(cameras, "m"));
    time_of = [](int, int frame) { return frame; };
    spoil = [](Shot&) {};
  }

  Eigen::Vector3d truth(double time, int marker) const {
    const Eigen::Array3d rates(0.031, 0.023, 0.017), phases(1, 2.3, 4.1);
    const int animal = marker / parts;
    const Eigen::Array3d body = (rates * (1 + 0.3 * animal) * time + 2 * animal + phases).sin();
    const Eigen::Array3d limb = (3 * rates * time + phases * marker).sin();
    return Eigen::Array3d(0, 0, 1) + 0.4 * (phases * (marker + 1)).sin() +
           motion * (0.6 * body + 0.1 * limb);
  }

  std::string marker_name(int marker) const {
    return animals > 1 ? fmt::format("mouse{}:p{}", marker / parts, marker % parts)
                       : fmt::format("p{}", marker);
  }

  void film() {
    std::mt19937 engine(7);
    std::normal_distribution<double> noise(0, noise_px);
    std::string text = is_labelled ? "frame,camera,marker,x,y\n" : "frame,camera,unused,x,y\n";
    for (int camera = 0; camera < std::ssize(cameras); ++camera) {
      for (int frame = 0; time_of(camera, frame) < frames; ++frame) {
        for (int marker = 0; marker < animals * parts; ++marker) {
          const auto pixel = pixel_in_image(cameras[camera], truth(time_of(camera, frame), marker));
          if (!pixel) continue;
          Shot shot{frame, camera, marker, *pixel};
          for (double& coordinate : shot.px) coordinate += noise(engine);
          spoil(shot);
          text += fmt::format("{},cam{},{},{:.2f},{:.2f}\n", shot.frame, shot.camera + 1,
                              marker_name(shot.marker), shot.px.x(), shot.px.y());
        }
      }
    }
    folder.write("take.csv", text);
  }

  int solve(const std::string& keys = "") {
    film();
    return run("[cameras]\nfile = 'rig.toml'\n[[take]]\nobservations = 'take.csv'\n" + keys +
               (syncs ? "" : "sync = 'off'\n"))
        .status;
  }

  double true_error() const {
    double squares = 0;
    const test::Positions solved = positions_in(csv("take"));
    for (const auto& [key, position] : solved) {
      double nearest = HUGE_VAL;
      for (int marker = 0; marker < animals * parts; ++marker) {
        if (is_labelled && marker_name(marker) != key.second) continue;
        nearest = std::min(nearest, (position - truth(key.first, marker)).squaredNorm());
      }
      squares += nearest;
    }
    EXPECT_GT(solved.size(), 0.7 * frames * animals * parts);
    return std::sqrt(squares / double(solved.size()));
  }

  // The take names this one cause, and either fails or is right without the camera.
  void expect_cause(const testing::Matcher<std::string>& cause, bool fails) {
    SCOPED_TRACE(testing::Message() << cameras.size() << " cameras");
    ASSERT_EQ(solve(), int(fails));
    const Json take = item("take");
    ASSERT_EQ(take.value("faults", Json::array()).size(), 1) << take.dump();
    EXPECT_THAT(take["faults"][0]["cause"].get<std::string>(), cause);
    EXPECT_THAT(fails ? take["reason"].get<std::string>() : take["warnings"][0].get<std::string>(),
                cause);
    if (!fails) {
      EXPECT_LT(true_error(), 0.004);
    }
  }

  void expect_advice_to_mend() {
    const Json take = item("take");
    ASSERT_TRUE(take.contains("advice")) << take.dump();
    std::string keys;
    for (const Json& line : take["advice"]) keys += line.get<std::string>() + '\n';
    ASSERT_EQ(solve(keys), 0) << keys;
    EXPECT_THAT(item("take")["warnings"], IsEmpty()) << keys;
    EXPECT_LT(true_error(), 0.004) << keys;  // A pixel spans 3.6 mm.
  }

  void in_cam2(const std::function<Eigen::Vector2d(double, double)>& change) {
    spoil = [change](Shot& shot) {
      if (shot.camera == 1) shot.px = change(shot.px.x(), shot.px.y());
    };
  }

  void knock(int camera, double degrees) {
    const Eigen::Vector3d axis(1, 0.4 * camera - 1, 0.7);
    cameras[camera].camera_from_world =
        Eigen::AngleAxisd(degrees / 57.3, axis.normalized()).matrix() *
        cameras[camera].camera_from_world;
  }

  std::vector<Camera> cameras;
  int frames = 240, animals = 1;
  double noise_px = 0.3, motion = 1;
  bool is_labelled = true, syncs = true;
  std::function<double(int camera, int frame)> time_of;
  std::function<void(Shot&)> spoil;
};

TEST_F(Misfits, SoundTakesAreQuietAndStateTheirTrueError) {
  for (const int count : {2, 3, 8}) {
    for (const double noise : {0.3, 12.0}) {
      set_up_rig(count);
      noise_px = noise;
      ASSERT_EQ(solve(), 0);
      EXPECT_THAT(item("take")["warnings"], IsEmpty());
      EXPECT_NEAR(item("take")["error_units"].get<double>() / true_error(), 1.1, 0.25);
    }
  }
}

TEST_F(Misfits, CamerasInTheWrongOrderAreGivenTheRightOne) {
  for (const int count : {2, 3, 8}) {
    set_up_rig(count);
    spoil = [&](Shot& shot) { shot.camera = (shot.camera + 1) % count; };
    expect_cause(AllOf(HasSubstr("wrong order"), HasSubstr(R"("cam2" are from "cam1")")), true);
    expect_advice_to_mend();
  }
}

TEST_F(Misfits, ATurnAMirrorAScaleOrACropIsNamedWithTheKeyThatMendsIt) {
  using Pixel = Eigen::Vector2d;
  const std::pair<const char*, Pixel (*)(double, double)> changes[] = {
      {"turned by 90", [](double x, double y) { return Pixel(1079 - y, x); }},
      {"turned by 270", [](double x, double y) { return Pixel(y, 1919 - x); }},
      {"mirrored", [](double x, double y) { return Pixel(1919 - x, y); }},
      {"0.8 times", [](double x, double y) { return Pixel(0.8 * x - 0.1, 0.8 * y - 0.1); }},
      {"first pixel is (96, 130)", [](double x, double y) { return Pixel(x - 96, y - 130); }}};
  for (const auto& [words, change] : changes) {
    for (const int count : {2, 4}) {
      SCOPED_TRACE(words);
      set_up_rig(count);
      in_cam2(change);
      expect_cause(AllOf(HasSubstr(words), HasSubstr("cam2")), count == 2);
      expect_advice_to_mend();
    }
  }
}

TEST_F(Misfits, CropsInEveryCameraFail) {
  set_up_rig(3);
  spoil = [](Shot& shot) {
    shot.px -= Eigen::Vector2d(136 - 50 * shot.camera, 65 + 57 * shot.camera);
  };
  expect_cause(HasSubstr("cropped"), true);
}

TEST_F(Misfits, TheKeysUndoACropThenATurnThenAMirrorThenAResizing) {
  set_up_rig(2);
  in_cam2([](double x, double y) {
    const Eigen::Vector2d turned(y - 40, 1499 - (x - 200));  // Of 1000 x 1500 pixels.
    return Eigen::Vector2d((999 - turned.x()) / 2 - 0.25, turned.y() / 2 - 0.25);
  });

  ASSERT_EQ(solve("crop = { cam2 = [200, 40, 1500, 1000] }\nturn = { cam2 = -90 }\n"
                  "mirror = ['cam2']\npixel_scales = { cam2 = 2 }\n"),
            0);

  EXPECT_LT(true_error(), 0.002);
}

TEST_F(Misfits, MovedCamerasAreNotTakenForCroppedOnes) {
  set_up_rig(4);
  knock(1, 2);
  expect_cause(HasSubstr(R"(camera "cam2" has moved)"), false);

  for (const int count : {2, 4}) {
    set_up_rig(count);
    for (int camera = 0; camera < count; ++camera) knock(camera, 1.5 * (camera + 1));
    expect_cause(HasSubstr("calibration is of another set-up"), true);
    EXPECT_FALSE(item("take").contains("advice"));
  }
}

TEST_F(Misfits, ACameraThatIsKnockedDuringTheTakeIsNamedWithTheFrames) {
  set_up_rig(2);
  spoil = [](Shot& shot) { shot.px.y() += shot.camera == 1 && shot.frame >= 150 ? 30 : 0; };
  expect_cause(AllOf(HasSubstr("moved during the take"), HasSubstr("frames 15")), true);
}

TEST_F(Misfits, ExchangedAnimalsAreMendedAlsoForAStretch) {
  animals = 2;
  const auto exchange = [&](int first, int last) {
    spoil = [=](Shot& shot) {
      if (shot.camera != 1 || shot.frame < first || shot.frame > last) return;
      shot.marker = (shot.marker + parts) % (2 * parts);
    };
  };
  for (const int count : {2, 4}) {
    set_up_rig(count);
    exchange(0, frames);
    ASSERT_EQ(solve(), 0);
    EXPECT_THAT(item("take")["warnings"], IsEmpty());
    EXPECT_LT(true_error(), 0.004);

    frames = 4000;
    exchange(2500, 2515);
    ASSERT_EQ(solve(), 0);
    EXPECT_THAT(item("take")["warnings"], IsEmpty());
    EXPECT_LT(true_error(), 0.004);
  }
}

TEST_F(Misfits, AStretchOfNonsenseIsLeftOut) {
  set_up_rig(2);
  spoil = [](Shot& shot) {
    if (shot.camera == 1 && shot.frame / 20 == 5) shot.px.y() += 50 * std::sin(shot.px.x());
  };

  ASSERT_EQ(solve(), 0);

  EXPECT_THAT(item("take")["warnings"].dump(), HasSubstr("left out in frames 100 to 119"));
  EXPECT_EQ(positions_in(csv("take")).size(), (frames - 20) * parts);
}

TEST_F(Misfits, DroppedFramesAreCountedAndPlacedInEitherCamera) {
  syncs = false;
  for (const int count : {2, 3}) {
    for (const int faulty : {0, 1}) {
      set_up_rig(count);
      time_of = [=](int camera, int frame) {
        return frame + (camera == faulty ? 4 * (frame >= 80) + (frame >= 170) : 0);
      };
      const std::string drops =
          fmt::format(R"("cam{0}" dropped 4 frames near frame (7[6-9]|8[0-4]) and camera )"
                      R"("cam{0}" dropped 1 frame near frame 1(6[6-9]|7[0-4]))",
                      faulty + 1);
      expect_cause(testing::ContainsRegex(drops), count == 2);
    }
  }
}

TEST_F(Misfits, UnequalRatesAreMeasured) {
  syncs = false;
  for (const auto& [rate, words] : {std::pair(30.0, "0.50 times"),
                                    {50, "0.83 times"},
                                    {120, "2.00 times"},
                                    {59.94, "0.9990 times"}}) {
    set_up_rig(2);
    frames = rate == 59.94 ? 4000 : 240;
    time_of = [step = 60 / rate](int camera, int frame) {
      return camera == 1 ? step * frame : frame;
    };
    expect_cause(AllOf(HasSubstr("frame rates differ"), HasSubstr(words)), true);
  }
}

TEST_F(Misfits, ALagIsNamedWithItsOffset) {
  syncs = false;
  frames = 400;
  for (const auto& [count, lag] : {std::pair(2, 1), {2, -70}, {4, 6}}) {
    set_up_rig(count);
    time_of = [by = lag](int camera, int frame) { return frame + (camera == 1 ? by : 0); };
    expect_cause(HasSubstr("out of step"), count == 2);
    EXPECT_EQ(item("take")["advice"],
              Json({fmt::format("frame_offsets = {{ \"cam2\" = {} }}", lag)}));
    expect_advice_to_mend();
  }
}

TEST_F(Misfits, OtherFaultsAreNamedBesideLags) {
  const auto lag_every_camera = [&] {
    time_of = [](int camera, int frame) { return frame + std::array{0.0, 0.4, 7.3, -0.3}[camera]; };
  };
  set_up_rig(4), lag_every_camera();
  in_cam2([](double x, double y) { return Eigen::Vector2d(1079 - y, x); });
  expect_cause(AllOf(HasSubstr("turned by 90"), HasSubstr("cam2")), false);
  expect_advice_to_mend();

  in_cam2([](double x, double y) { return Eigen::Vector2d(x - 96, y - 130); });
  expect_cause(HasSubstr("first pixel is (96, 130)"), false);
  expect_advice_to_mend();

  spoil = [](Shot& shot) { shot.camera = std::array{0, 3, 2, 1}[shot.camera]; };
  expect_cause(HasSubstr("wrong order"), true);
  expect_advice_to_mend();
}

TEST_F(Misfits, ASteadyBiasIsNoLagAndIsInTheStatedError) {
  set_up_rig(4);
  noise_px = 1, motion = 0.04, frames = 100;
  spoil = [](Shot& shot) {
    shot.px += 6 * Eigen::Vector2d(std::sin(2 * shot.camera), std::cos(5 * shot.camera));
  };

  ASSERT_EQ(solve(), 0);

  EXPECT_THAT(item("take").dump(), AllOf(Not(HasSubstr("frame_offsets")),
                                         Not(HasSubstr("out of step")), Not(HasSubstr("clocks"))));
  EXPECT_LT(true_error(), 2 * item("take")["error_units"].get<double>());
}

TEST_F(Misfits, UnlabelledDotsShowTheSameFaults) {
  is_labelled = false, animals = 2;
  set_up_rig(3);
  spoil = [](Shot& shot) { shot.camera = (shot.camera + 1) % 3; };
  expect_cause(HasSubstr("wrong order"), true);
  expect_advice_to_mend();

  set_up_rig(4);
  in_cam2([](double x, double y) { return Eigen::Vector2d(x - 96, y - 130); });
  expect_cause(HasSubstr("cropped"), false);
  expect_advice_to_mend();

  set_up_rig(2);
  in_cam2([](double x, double y) { return Eigen::Vector2d(x - 96, y - 130); });
  expect_cause(HasSubstr("cropped"), true);

  set_up_rig(2);
  syncs = false;
  time_of = [](int camera, int frame) { return frame + (camera == 1 && frame >= 150 ? 3 : 0); };
  expect_cause(HasSubstr(R"("cam2" dropped 3 frames)"), true);
}

}  // namespace
}  // namespace recto
