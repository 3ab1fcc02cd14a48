#include <gmock/gmock.h>

#include <set>

#include "examples/markers/synthetic_crowd.hpp"
#include "host/markers/misfit/diagnosis.hpp"
#include "host/markers/unlabelled/frame_matcher.hpp"
#include "host/markers/unlabelled/match_tolerance.hpp"
#include "host/markers/unlabelled/tracker.hpp"
#include "kernels/cpu/cpu_backend.hpp"

namespace recto {
namespace {

CrowdScore follow_crowd(const Crowd& crowd, TrackingSettings settings = {}) {
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  const MatchingRig rig =
      measure_tolerance(*cpu, crowd.cameras, {crowd.frames.begin(), crowd.frames.begin() + 20});
  settings.max_step = 50 * rig.pixel_size;
  Tracker tracker(settings);
  for (MatchedFrame& matched : match_dots(*cpu, rig, crowd.frames)) tracker.add(std::move(matched));
  tracker.finish();
  CrowdScore score(crowd.truth);
  while (const std::optional<TrackedFrame> tracked = tracker.next()) {
    const auto& [frame, matches] = tracked->matched;
    std::set<int> used;
    for (std::size_t match = 0; match < matches.size(); ++match) {
      for (const int dot : matches[match].dots) EXPECT_TRUE(used.insert(dot).second);
      score.add(frame.number, tracked->tracks[match], matches[match].position);
    }
  }
  return score;
}

TEST(UnlabelledCrowd, FiftyMarkersKeepTheirTracksAmongFalseDots) {
  const Crowd crowd = make_crowd({.frames = 600});

  const CrowdScore score = follow_crowd(crowd);

  EXPECT_GE(score.found_share(), 0.995);
  EXPECT_LE(score.ghost_share(), 0.001);
  EXPECT_LE(score.tracks(), 60);
  EXPECT_GE(score.purity(), 0.99);
}

TEST(UnlabelledCrowd, TwoCamerasAreEnoughForAFewMarkers) {
  const Crowd crowd = make_crowd({.cameras = 2, .markers = 12, .frames = 300, .flaws = {0.1}});

  const CrowdScore score = follow_crowd(crowd);

  EXPECT_GE(score.found_share(), 0.97);
  EXPECT_LE(score.ghost_share(), 0.005);
  EXPECT_LE(score.tracks(), 14);
}

TEST(UnlabelledCrowd, TracksOutlastShortOcclusionsOnly) {
  Crowd crowd = make_crowd({.markers = 20, .frames = 120});
  MarkerPaths seen = crowd.truth;
  for (int frame = 40; frame < 60; ++frame) seen[frame].resize(10);
  crowd.frames = observe_dots(crowd.cameras, seen, {0.2}, 3);

  EXPECT_EQ(follow_crowd(crowd, {.max_gap = 20}).tracks(), 20);
  EXPECT_EQ(follow_crowd(crowd, {.max_gap = 20}).purity(), 1);
  EXPECT_EQ(follow_crowd(crowd, {.max_gap = 19}).tracks(), 30);
}

TEST(UnlabelledCrowd, TracksFormWhereOnlyEveryFifthFrameIsKept) {
  Crowd crowd = make_crowd({.markers = 20, .frames = 120});
  std::erase_if(crowd.frames, [](const DotFrame& frame) { return frame.number % 5 != 0; });

  EXPECT_EQ(follow_crowd(crowd).tracks(), 20);
}

TEST(UnlabelledCrowd, TracksFollowABounce) {
  Crowd crowd = make_crowd({.markers = 20, .frames = 80});
  for (int frame = 41; frame < 80; ++frame) crowd.truth[frame] = crowd.truth[80 - frame];
  crowd.frames = observe_dots(crowd.cameras, crowd.truth, {0.2}, 3);

  EXPECT_EQ(follow_crowd(crowd).tracks(), 20);
}

TEST(UnlabelledCrowd, MarkersThatNearlyTouchKeepTheirTracks) {
  Crowd crowd = make_crowd({.markers = 40, .frames = 60});
  for (int marker = 0; marker < 40; marker += 2) {
    const Eigen::Vector3d shift =
        crowd.truth[30][marker] - crowd.truth[30][marker + 1] + Eigen::Vector3d(0, 0.001, 0.003);
    for (std::vector<Eigen::Vector3d>& markers : crowd.truth) markers[marker + 1] += shift;
  }
  crowd.frames = observe_dots(crowd.cameras, crowd.truth, {0.2, 0.2}, 3);

  // One exchange of tracks would cost 2.5%.
  EXPECT_GE(follow_crowd(crowd).purity(), 0.98);
}

TEST(UnlabelledCrowd, AClusterThatMovesFurtherThanItsSpacingKeepsItsTracks) {
  Crowd crowd = make_crowd({.markers = 5, .frames = 30});
  for (int frame = 0; frame < 30; ++frame) {
    for (int marker = 0; marker < 5; ++marker) {
      crowd.truth[frame][marker] = {0.05 * marker + 0.06 * frame - 1, 0.01 * (marker % 2), 1};
    }
  }
  crowd.frames = observe_dots(crowd.cameras, crowd.truth, {0.2}, 0);

  EXPECT_EQ(follow_crowd(crowd).tracks(), 5);
  EXPECT_EQ(follow_crowd(crowd).purity(), 1);
}

TEST(UnlabelledCrowd, TwoFixedReflectionsThatAgreeMakeNoPoint) {
  Crowd crowd = make_crowd({.markers = 10, .frames = 100});
  for (DotFrame& frame : crowd.frames) {
    for (const int camera : {1, 3}) {
      const Eigen::Vector2d pixel = pixel_in_image(crowd.cameras[camera], {0.3, 0.2, 0.4}).value();
      frame.dots.push_back({camera, pixel.x(), pixel.y()});
    }
    frame.sort();
  }

  EXPECT_EQ(follow_crowd(crowd).ghost_share(), 0);
}

TEST(LargeRig, PartnersAreTheCamerasToEitherSide) {
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  const auto partners_of = [&](const CrowdSettings& settings) {
    const Crowd crowd = make_crowd(settings);
    return measure_tolerance(*cpu, crowd.cameras, crowd.frames).partners;
  };

  const auto partners = partners_of({.cameras = 16, .frames = 2});

  ASSERT_EQ(partners.size(), 16);
  for (int camera = 0; camera < 16; ++camera) {
    EXPECT_EQ(partners[camera].size(), 4);
    // A quarter of the ring is 4 cameras.
    for (const int other : partners[camera]) EXPECT_NEAR(std::abs(other - camera) % 8, 4, 1);
  }
  EXPECT_TRUE(partners_of({.cameras = 8, .frames = 2}).empty());
  EXPECT_TRUE(partners_of({.cameras = 16, .frames = 2, .flaws = {0.2, 0.75}}).empty());
}

TEST(LargeRig, OneRoundWithPartnersFindsEveryViewOfThePointsThatTheySee) {
  const Crowd crowd = make_crowd({.cameras = 16, .frames = 1, .flaws = {0.1}});
  const MatchingRig rig{.cameras = crowd.cameras,
                        .rig = make_rig(crowd.cameras),
                        .noise_px = 0.1,
                        .gate_px = 0.6,
                        .partners = {{4, 5, 12}}};
  const std::vector<FundamentalMatrix> matrices = fundamental_matrices(rig.rig);
  NeighbourSearch search(matrices);
  FrameMatcher matcher(rig, crowd.frames[0]);

  matcher.ask(0, rig.partners[0], search);
  search.run(*make_cpu_backend(), rig.gate_px);
  matcher.take_clear_points(search);

  CrowdScore score(crowd.truth);
  for (const DotMatch& match : matcher.finish()) {
    EXPECT_EQ(match.dots.size(), 16);
    score.add(0, 0, match.position);
  }
  EXPECT_EQ(score.found_share(), 1);
  EXPECT_EQ(score.ghost_share(), 0);
}

// Here many a seed's own point is hidden from its partners, so it tries those that it passes.
TEST(LargeRig, ADenseCrowdThatIsMostlyHiddenHasNoPointTwice) {
  const Crowd crowd =
      make_crowd({.cameras = 32, .markers = 500, .frames = 20, .flaws = {0.2, 0.7}});

  const CrowdScore score = follow_crowd(crowd);

  EXPECT_GE(score.found_share(), 0.999);
  EXPECT_EQ(score.ghost_share(), 0);
  EXPECT_EQ(score.tracks(), 500);
}

// Each camera shows the crowd `lags` frames late.
Diagnosis diagnose_crowd(const Crowd& crowd, const std::vector<int>& lags) {
  const auto frames = std::ssize(crowd.frames);
  Footage footage{.cameras = crowd.cameras,
                  .layouts = std::vector<VideoLayout>(lags.size()),
                  .is_labelled = false};
  for (const int lag : lags) footage.spans.push_back({lag, lag + frames - 1});
  for (std::int64_t frame = 0; frame < frames; frame += frames / 20)
    footage.anchors.push_back(frame);
  footage.dots_at = [&](int camera, std::int64_t frame) {
    std::vector<MarkedDot> dots;
    frame -= lags[camera];
    if (frame < 0 || frame >= frames) return dots;
    for (const Sighting& dot : crowd.frames[frame].dots) {
      if (dot.camera == camera) dots.push_back({0, dot.x_px, dot.y_px});
    }
    return dots;
  };
  return diagnose(footage);
}

TEST(UnlabelledCrowd, SwappedAxesAreNamed) {
  Crowd crowd = make_crowd({.cameras = 4, .markers = 10, .frames = 20});
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  EXPECT_FALSE(agree_by_chance(*cpu, crowd.cameras, crowd.frames));
  for (DotFrame& frame : crowd.frames) {
    for (Sighting& dot : frame.dots) std::swap(dot.x_px, dot.y_px);
  }

  EXPECT_LT(measure_tolerance(*cpu, crowd.cameras, crowd.frames).certain_share, 0.5);
  EXPECT_EQ(diagnose_crowd(crowd, {0, 0, 0, 0}).faults.at(0).cause,
            "in every camera, x and y look swapped");
}

TEST(CameraLags, AreFoundAgainstTheMajority) {
  using Lags = std::vector<int>;
  for (const Lags& lags :
       {Lags{0, 0, 0, 0}, Lags{1, 0, 0}, Lags{0, -3}, Lags{0, 17, 0, -1, 0, 0}}) {
    const Crowd crowd = make_crowd({.cameras = int(lags.size()), .markers = 20, .frames = 240});

    Lags found(lags.size());
    for (const TakeFault& fault : diagnose_crowd(crowd, lags).faults) {
      EXPECT_EQ(fault.kind, FaultKind::lag) << fault.cause;
      found[fault.cameras[0]] = int(std::lround(fault.clock.lag));
    }

    EXPECT_EQ(found, lags);
  }
}

}  // namespace
}  // namespace recto
