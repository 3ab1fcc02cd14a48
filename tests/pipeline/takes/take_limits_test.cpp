#include <fmt/core.h>

#include <numbers>

#include "pipeline/preview/motion_sketch.hpp"
#include "pipeline/takes/frame_gaps.hpp"
#include "pipeline/takes/smoother.hpp"
#include "tests/pipeline/takes/take_runs.hpp"
#include "tests/support/errors.hpp"

namespace recto {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class FrameGaps : public testing::Test {
 protected:
  // The count of frames to write, for ten markers in two cameras, and a row for each frame.
  std::int64_t judge(const std::vector<FrameRange>& seen, int step = 1, FrameRange all = {}) {
    FrameCensus census;
    std::uint32_t line = 1;
    for (const FrameRange& range : seen) {
      for (std::int64_t frame = range.first; frame <= range.last; frame += step) {
        census.add(std::vector<Observation>{{.frame = frame, .line = ++line}});
        all.include(frame);
      }
    }
    warnings.clear();
    return frames_to_write(take, census, {all, 10, 20 * line}, warnings).count();
  }

  Take take{.settings = {.formats = {{"trc", open_trc, true}}}, .sources = {{"walk.csv"}}};
  std::vector<std::string> warnings;
};

TEST_F(FrameGaps, AStrayFrameIsNamedAndNeverWrittenAtLength) {
  EXPECT_EQ(judge({{0, 28}, {290, 290}}), 291);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("walk.csv:31: frame 290 follows a gap of 261")));
  EXPECT_THAT(test::error_of([&] {
                return judge({{0, 28}, {290'000, 290'000}});
              }),
              AllOf(HasSubstr("walk.csv:31"), HasSubstr("29 to 289999")));
  EXPECT_THAT(test::error_of([&] {
                return judge({{7, 7}, {5'000'000, 5'020'000}});
              }),
              HasSubstr("walk.csv:2: frame 7 comes before a gap"));

  take.settings.formats = {{"csv", open_trajectory_csv, false}};
  judge({{0, 28}, {4'000'000, 4'000'000}});
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("frame 4000000")));
}

TEST_F(FrameGaps, PausesLateStartsAndSparseFramesAreNoFault) {
  EXPECT_EQ(judge({{0, 499}, {30'000, 30'499}}), 30'500);
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(judge({{1'700'000'000'000, 1'700'000'000'099}}), 100);
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(judge({{0, 20'000}}, 1000), 20'001);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(FrameGaps, OnlyALongEmptyEndIsCutOff) {
  EXPECT_EQ(judge({{100, 129}}, 1, {0, 999}), 1000);
  EXPECT_EQ(judge({{100, 129}}, 1, {0, 4'000'000}), 130);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("only 0 to 129 are written")));
}

TEST(MotionSketch, TakesLongerStepsForManyMarkersAndLosesNoPoint) {
  MotionSketch sketch({.markers = std::vector<std::string>(1000), .frames = {0, 239}}, {0, 0, 1});
  for (int at = 0; at < 240 * 1000; ++at) {
    sketch.add(std::vector<TrajectorySample>{{at / 1000, std::uint32_t(at % 1000), 2}});
  }

  const Json drawn = Json::parse(sketch.json());

  EXPECT_EQ(drawn["step_frames"], 4);
  ASSERT_EQ(drawn["steps"].size(), 60);
  for (const Json& step : drawn["steps"]) EXPECT_EQ(step["points"], 4000);
  EXPECT_EQ(drawn["tracks"][0]["visits"][1], Json({1, 4, 0, 0, 0}));
}

TEST(Smoother, GivesTheClosedFormWhetherItSpillsOrNot) {
  constexpr int frames = 3000, markers = 12;
  constexpr double cutoff = 0.02;
  const auto wave = [](std::int64_t frame, std::uint32_t marker) {
    return std::sin(2 * std::numbers::pi * cutoff * double(frame) + marker);
  };
  std::vector<TrajectorySample> samples;
  for (int frame = 0; frame < frames; ++frame) {
    for (std::uint32_t marker = 0; marker < markers; ++marker) {
      if (frame % 97 != 50 + int(marker))
        samples.push_back({frame, marker, 2, {wave(frame, marker), 0.5 * frame}});
    }
  }
  const test::TempFolder folder;
  const auto smoothed = [&](std::size_t run_bytes) {
    std::vector<std::array<double, 3>> positions;
    Smoother smoother({.max_spline_frames = 1, .cutoff = cutoff}, 0, folder.path(), run_bytes,
                      [&](SampleSpan done) {
                        for (const auto& sample : done) positions.push_back(sample.position);
                      });
    smoother.add(samples);
    smoother.finish();
    return positions;
  };

  const auto positions = smoothed(40'000);

  ASSERT_EQ(positions.size(), frames * markers);
  EXPECT_TRUE(positions == smoothed(10'000'000));
  // Half the power remains at the cutoff, and a line passes unchanged.
  for (int at = 200 * markers; at < (frames - 200) * markers; ++at) {
    ASSERT_NEAR(positions[at][0], wave(at / markers, at % markers) / std::numbers::sqrt2, 1e-3);
    ASSERT_NEAR(positions[at][1], 0.5 * int(at / markers), 1e-6);
  }
}

}  // namespace
}  // namespace recto
