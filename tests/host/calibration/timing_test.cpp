#include <gmock/gmock.h>

#include <functional>
#include <map>

#include "host/calibration/timing/timeline.hpp"
#include "tests/host/calibration/studio.hpp"

namespace recto::calibration {
namespace {

// From a camera's frame to the moment that it shows, in the other cameras' frames.
using Timing = std::map<int, std::function<double(int)>>;

Pose waved_at(double time) {
  const auto swing = [&](double x, double y, double z) {
    return Eigen::Vector3d(std::sin(x * time), std::cos(y * time), std::sin(z * time + 1));
  };
  return make_pose(rotation_by(1.5 * swing(0.031, 0.043, 0.023)),
                   Eigen::Vector3d(0, 0, 1) +
                       Eigen::Vector3d(1.8, 1.8, 1).cwiseProduct(swing(0.0393, 0.0511, 0.0707)));
}

Recording filmed(const Target& target, std::span<const Camera> cameras, int frames,
                 const Timing& timing, Flaws flaws = {.noise_px = 0.2}, double speed = 1) {
  Recording recording{target};
  for (int number = 0; number < frames; ++number) recording.frames.push_back({number});
  for (int camera = 0; camera < std::ssize(cameras); ++camera) {
    std::vector<Pose> path;
    for (int frame = 0; frame < frames; ++frame)
      path.push_back(
          waved_at(speed * (timing.contains(camera) ? timing.at(camera)(frame) : frame)));
    ++flaws.seed;
    for (const Frame& frame : record_target(target, cameras, path, flaws).frames) {
      if (const View* view = frame.view_of(camera))
        recording.frames[frame.number].views.push_back(*view);
    }
  }
  return recording;
}

auto late_by(double frames) {
  return [frames](int frame) { return frame + frames; };
}

class Clocks : public testing::Test {
 protected:
  void expect_offsets(const Calibration& solved, const std::vector<double>& offsets) const {
    for (std::size_t camera = 0; camera < offsets.size(); ++camera)
      EXPECT_NEAR(solved.clocks[camera].lag_at(0), offsets[camera], 0.03) << camera;
    EXPECT_LT(worst_distance_error(solved.fit.cameras, truth_), 0.002);
    EXPECT_LT(solved.fit.noise_px, 0.22);
  }

  const std::vector<Camera> truth_ = studio_cameras(3);
  const Target wand_ = make_wand(two_markers);
};

TEST_F(Clocks, OfAnySizeAreFoundToAFractionOfAFrame) {
  const Recording recording =
      filmed(wand_, truth_, 300, {{1, late_by(0.35)}, {2, late_by(-61.2)}}, usual_flaws);

  expect_offsets(calibrate(recording, sizes_of(truth_)), {0, 0.35, -61.2});
}

TEST_F(Clocks, MoveTheOneCameraThatIsOutOfStepThoughItsDotsHaveNoLabels) {
  const Recording recording = filmed(make_wand(three_markers), truth_, 250, {{0, late_by(2.4)}});

  const Calibration solved = calibrate(without_labels(recording, truth_, 1), truth_);

  expect_offsets(solved, {2.4, 0, 0});
  EXPECT_TRUE(solved.clocks[1].is_in_step() && solved.clocks[2].is_in_step());
}

TEST_F(Clocks, FollowADriftAndAnotherRate) {
  const Timing timing{{1, [](int frame) { return 1.003 * frame; }},
                      {2, [](int frame) { return 1.2 * frame + 0.5; }}};

  const Calibration solved = calibrate(filmed(wand_, truth_, 300, timing), truth_);

  expect_offsets(solved, {0, 0, 0.5 / 1.2});
  EXPECT_NEAR(solved.clocks[1].lag_at(300), 300 - 300 / 1.003, 0.03);
  EXPECT_NEAR(solved.clocks[2].drift, 1 - 1 / 1.2, 1e-4);
}

TEST_F(Clocks, StepWhereFramesWereDropped) {
  const Timing timing{{1, [](int frame) { return frame + (frame >= 100) + 2 * (frame >= 210); }}};

  const Calibration solved = calibrate(filmed(wand_, truth_, 300, timing), truth_);

  expect_offsets(solved, {0, 0, 0});
  const std::vector<CameraClock::Step>& steps = solved.clocks[1].steps;
  ASSERT_EQ(steps.size(), 2U);
  EXPECT_NEAR(double(steps[0].frame), 101, 2);
  EXPECT_EQ(steps[0].lost_frames, 1);
  EXPECT_EQ(steps[1].lost_frames, 2);
}

TEST_F(Clocks, OfABoardIncludeTheUnevenFramesOfAWebcam) {
  const auto jitter = [](int frame) { return 0.2 * std::sin(2.4 * frame); };
  const Timing timing{{1, [&](int frame) { return frame + 1.3 + jitter(frame); }}};
  const std::vector<Camera> near = {studio_cameras(12)[0], studio_cameras(12)[1]};
  const Recording recording = filmed(make_board(5, 4, 0.2, true), near, 200, timing);

  const Calibration solved = calibrate(recording, near);

  EXPECT_NEAR(solved.clocks[1].offset, 1.3, 0.03);
  EXPECT_LT(solved.fit.noise_px, 0.25);
  EXPECT_THAT(warnings_of(solved), testing::HasSubstr("unevenly"));
}

TEST_F(Clocks, ThatAreInStepLeaveTheCamerasAsTheyWouldBeWithoutThem) {
  const Recording recording = filmed(wand_, truth_, 150, {}, usual_flaws);

  EXPECT_EQ(calibrate(recording, truth_).fit.cameras[2].camera_from_world,
            calibrate(recording, truth_, {.syncs = false}).fit.cameras[2].camera_from_world);
}

TEST_F(Clocks, AreNotMadeUpFromSlowMotionWrongLensesOrSparseFrames) {
  std::vector<Camera> wrong = truth_;
  wrong[1].lens.k1 *= 0.3, wrong[2].lens.fx *= 1.01;
  for (const auto& [frames, speed] : {std::pair(500, 0.1), {40, 30}}) {
    const Calibration solved =
        calibrate(filmed(wand_, truth_, frames, {}, {.noise_px = 0.5}, speed), wrong);

    for (const CameraClock& clock : solved.clocks) EXPECT_TRUE(clock.is_in_step()) << speed;
  }
}

TEST(Timeline, InterpolatesACubicExactlyAndPassesOverAWrongDot) {
  const auto place = [](double time) {
    return Eigen::Vector2d(20 * time + 0.01 * time * time * time, 0.2 * time * time);
  };
  Recording recording{make_wand(two_markers)};
  for (int frame = 0; frame < 30; ++frame)
    recording.frames.emplace_back(Frame{frame}).add({0, 0, place(frame)});
  recording.frames[20].views[0].dots[0].px.y() += 100;

  const Recording moved = Timeline(recording, 1).resampled(std::array{CameraClock{2.25}});

  EXPECT_EQ(moved.frames.size(), 29U);
  for (const Frame& frame : moved.frames) {
    const bool has_four = frame.number > 3 && frame.number < 19;
    EXPECT_LT((frame.views[0].dots[0].px - place(double(frame.number) - 2.25)).norm(),
              has_four ? 1e-9 : 0.02);
  }
}

}  // namespace
}  // namespace recto::calibration
