#include <gmock/gmock.h>

#include <numbers>

#include "examples/markers/synthetic_rig.hpp"
#include "host/markers/trajectories/body_labeller.hpp"
#include "host/markers/trajectories/smoothing.hpp"

namespace recto {
namespace {

using Eigen::Vector3d;
using testing::ElementsAre;

const BodyTemplate bat{
    "bat", {}, {{0, 0, 0}, {0.2, 0, 0}, {0.05, 0.12, 0}, {0.13, 0.03, 0.08}}, 0.003};

// A third of a turn about (1, 1, 1), whose quaternion is all halves.
Vector3d moved_with_bat(const Vector3d& at) {
  return Vector3d(at.z(), at.x(), at.y()) + Vector3d(1, 2, 3);
}

TEST(RigidBody, HasThePoseOfItsMarkersWithoutAStrayOne) {
  BodyPoints points;
  for (const Vector3d& marker : bat.markers) points.emplace_back(moved_with_bat(marker));
  points[1] = moved_with_bat({0.25, 0, 0});
  EXPECT_GT(fit_body(bat.markers, points).value().residual, 0.01);

  const BodyPose pose = fit_body_within(bat.markers, points, 0.003).value();

  EXPECT_FALSE(points[1]);
  EXPECT_NEAR(std::abs(quaternion_of(pose.world_from_body).sum()), 2, 1e-12);
  EXPECT_LT((transformed(pose.world_from_body, {0.2, 0, 0}) - moved_with_bat({0.2, 0, 0})).norm(),
            1e-12);
  EXPECT_LT(pose.residual, 1e-12);
  points[0].reset();
  EXPECT_FALSE(fit_body(bat.markers, points));
}

TEST(RigidBody, HasNoPoseFromMarkersInLine) {
  const std::vector<Vector3d> wand{{0, 0, 0}, {0.16, 0, 0}, {0.5, 0.001, 0}};

  EXPECT_FALSE(fit_body(wand, {wand.begin(), wand.end()}));
}

TEST(BodyLabeller, FindsABodyInACrowdAndHoldsOnToItsTracks) {
  std::vector<TrackedPoint> points;
  for (const int marker : {2, 0, 3, 1})
    points.push_back({points.size(), moved_with_bat(bat.markers[marker]), 0});
  for (const Vector3d& at : scatter_points(60, {1, 2, 3}, 1))
    points.push_back({points.size(), at, 0});
  BodyLabeller labeller({&bat, 1});
  const auto label_from = [&](int first) {
    return labeller.label(std::span(points).subspan(first))[0];
  };

  EXPECT_THAT(label_from(1), testing::Each(no_point));  // Three markers are too few to be sure.
  EXPECT_THAT(label_from(0), ElementsAre(1, 3, 0, 2));
  EXPECT_THAT(label_from(2), ElementsAre(no_point, 1, no_point, 0));
  points[1].track = 100;
  EXPECT_THAT(label_from(1), ElementsAre(0, 2, no_point, 1));
  std::swap(points[0].track, points[2].track);
  EXPECT_THAT(label_from(0), ElementsAre(1, 3, 0, 2));
}

TEST(BodyLabeller, TellsAMirrorImageAndKnowsSymmetry) {
  BodyTemplate mirrored = bat;
  mirrored.markers[3].z() *= -1;
  const BodyTemplate isosceles{"", {}, {{-0.1, 0, 0}, {0.1, 0, 0}, {0, 0.3, 0}}, 0.003};

  EXPECT_FALSE(can_be_mistaken_for(bat, bat));
  EXPECT_FALSE(can_be_mistaken_for(bat, mirrored));
  EXPECT_TRUE(can_be_mistaken_for(bat, BodyTemplate(bat)));
  EXPECT_TRUE(can_be_mistaken_for(isosceles, isosceles));
}

TEST(Spline, FollowsAThrowAndJoinsLonePointsByALine) {
  std::vector<Vector3d> path;
  for (int frame = 0; frame < 30; ++frame)
    path.emplace_back(0.02 * frame, 1, frame * (0.03 - 0.001 * frame));

  const std::vector<Vector3d> bridge =
      bridge_gap(std::span(path).first(4), 9, std::span(path).subspan(13));

  ASSERT_EQ(bridge.size(), 9);
  for (int step = 0; step < 9; ++step) EXPECT_LT((bridge[step] - path[4 + step]).norm(), 1e-12);
  EXPECT_TRUE(
      bridge_gap({&path[0], 1}, 3, {&path[8], 1})[0].isApprox(0.75 * path[0] + 0.25 * path[8]));
}

TEST(LowPass, HasButterworthsGainWithHalfThePowerAtTheCutoffAndNoLag) {
  using std::numbers::pi;
  constexpr double cutoff = 0.05;
  for (const double frequency : {0.01, cutoff, 0.2}) {
    const auto wave = [&](int frame) { return std::sin(2 * pi * frequency * frame); };
    std::vector<Vector3d> run;
    for (int frame = 0; frame <= 100; ++frame) run.emplace_back(wave(frame), 5e6, 0.1 * frame);
    const double ratio = std::tan(pi * frequency) / std::tan(pi * cutoff);
    const double gain = 1 / (1 + (std::sqrt(2) - 1) * std::pow(ratio, 4));

    LowPass(cutoff).apply(run);

    for (int frame = 0; frame <= 100; ++frame) {
      ASSERT_LT((run[frame] - Vector3d(gain * wave(frame), 5e6, 0.1 * frame)).norm(), 1e-8);
    }
  }
}

}  // namespace
}  // namespace recto
