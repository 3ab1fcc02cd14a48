#include <algorithm>
#include <cmath>

#include "examples/markers/synthetic_crowd.hpp"
#include "host/markers/unlabelled/dot_matching.hpp"
#include "host/markers/unlabelled/neighbour_search.hpp"
#include "tests/kernels/backends.hpp"

namespace recto {
namespace {

class Epipolar : public test::OnEveryBackend {};

// Side by side, cameras share their rows, and two dots meet if each moves half the way.
TEST_P(Epipolar, RanksTheNeighboursOfAStereoPairByTheirRows) {
  constexpr double gate_px = 4;
  std::vector<Camera> cameras(2, {.lens = {.fx = 1000, .fy = 1000, .cx = 640, .cy = 480}});
  cameras[1].camera_from_world(0, 3) = -0.3;
  DotFrame frame;
  for (int seed = 0; seed < 139; ++seed) frame.dots.push_back({0, 9.0 * seed, 300 + 0.71 * seed});
  for (int dot = 0; dot < 13; ++dot)
    frame.dots.push_back({1, 90.0 * dot, 310.0317 + 0.3 * dot * dot});
  const Rig rig = make_rig(cameras);
  const FrameRays rays(rig, frame);
  const std::vector<FundamentalMatrix> matrices = fundamental_matrices(rig);
  NeighbourSearch search(matrices);
  const NeighbourSearch::View seeds = search.add_view(rays, 0);
  const NeighbourSearch::Query query = search.ask(seeds, search.add_view(rays, 1));

  search.run(backend(), gate_px);

  for (int seed = 0; seed < seeds.count; ++seed) {
    std::vector<std::pair<double, int>> expected;
    for (int dot = seeds.count; dot < std::ssize(frame.dots); ++dot) {
      expected.emplace_back(std::abs(frame.dots[dot].y_px - frame.dots[seed].y_px) / std::sqrt(2),
                            dot);
    }
    std::ranges::sort(expected);
    for (int rank = 0; rank < neighbours_per_seed; ++rank) {
      const auto found = search.neighbour(query, seed, rank);
      ASSERT_EQ(found.has_value(), expected[rank].first < gate_px) << seed;
      if (!found) continue;
      EXPECT_EQ(found->ray, expected[rank].second);
      EXPECT_NEAR(std::sqrt(found->squared_px), expected[rank].first, 1e-4);  // Floats.
    }
  }
}

TEST_P(Epipolar, MatchesACrowdThroughDistortingLensesFarFromTheOrigin) {
  Crowd crowd = make_crowd({.cameras = 5, .markers = 30, .frames = 3, .flaws = {.noise_px = 0.1}});
  const Eigen::Vector3d shift(500'000, 5'400'000, 300);
  for (Camera& camera : crowd.cameras) {
    camera.camera_from_world.col(3) -= camera.camera_from_world.leftCols<3>() * shift;
  }
  CrowdScore score(crowd.truth);

  for (const auto& [frame, matches] :
       match_dots(backend(), {crowd.cameras, make_rig(crowd.cameras), 0.1, 0.6}, crowd.frames)) {
    for (const DotMatch& match : matches) {
      if (match.evidence == Evidence::certain) score.add(frame.number, 0, match.position - shift);
    }
  }

  EXPECT_EQ(score.found_share(), 1);
  EXPECT_EQ(score.ghost_share(), 0);
}

RUN_ON_EVERY_BACKEND(Epipolar);

}  // namespace
}  // namespace recto
