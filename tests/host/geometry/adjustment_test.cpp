#include <gmock/gmock.h>

#include "host/geometry/block_model.hpp"
#include "host/geometry/consensus.hpp"
#include "tests/host/geometry/aimed_camera.hpp"
#include "tests/host/geometry/scene.hpp"

namespace recto::test {
namespace {

constexpr Lens<double> rich_lens{2600, 2610, 1520, 980, 1.5, -0.15, 0.08, 1e-3, -2e-3, 0.01};

Eigen::Vector3d random_point(Random& random, double size) {
  return {random.uniform(-size, size), random.uniform(-size, size), random.uniform(-size, size)};
}

// Five cameras with one lens, around 40 fixed points that all of them see exactly.
Block true_block(Random& random, const Lens<double>& lens) {
  Block block{.lenses = {{lens, 3000, 2000}}};
  for (int i = 0; i < 40; ++i) block.points.push_back({random_point(random, 2)});
  for (int index = 0; index < 5; ++index) {
    const Eigen::Vector3d eye(9 * std::cos(0.5 * index), 9 * std::sin(0.5 * index), index % 3);
    const Camera camera = aimed_camera(eye, {0, 0, 0}, lens, index);
    block.cameras.push_back({camera.camera_from_world});
    for (int point = 0; point < 40; ++point) {
      block.observations.push_back(
          {index, point, pixel_of(camera, block.points[point].position).value()});
    }
  }
  return block;
}

Block with_noise(Block block, double noise_px, Random& random) {
  for (BlockObservation& seen : block.observations)
    seen.px += Eigen::Vector2d{random.normal(noise_px), random.normal(noise_px)};
  block.noise_px = noise_px;
  return block;
}

void nudge_cameras(Block& block, Random& random) {
  for (BlockCamera& camera : block.cameras) {
    const Pose nudge =
        make_pose(rotation_by(random_point(random, 0.02)), random_point(random, 0.1));
    camera.camera_from_world = chained(nudge, camera.camera_from_world);
  }
}

void expect_jacobian_of_differences(const Block& block) {
  BlockModel model(block);
  const BlockObservation& seen = block.observations[0];
  Eigen::VectorXd unknowns(model.size());
  for (int i = 0; i < model.size(); ++i) unknowns[i] = 0.02 * std::sin(i + 1);
  const auto at = [&](int unknown, double change) {
    model.move_to(unknowns + change * Eigen::VectorXd::Unit(model.size(), unknown));
    LinearObservation result;
    EXPECT_TRUE(model.evaluate(seen, true, result));
    return result;
  };
  int column = 0;
  for (const Unknowns* part : model.of(seen)) {
    for (int i = part->first; i < part->first + part->count; ++i, ++column) {
      const Eigen::Vector2d expected = (at(i, 1e-6).residual - at(i, -1e-6).residual) / 2e-6;
      EXPECT_LT((at(i, 0).jacobian.col(column) - expected).norm(), 1e-4) << column;
    }
  }
  EXPECT_GE(column, 16);
}

TEST(Block, HasTheJacobiansThatDifferencesGive) {
  Random random(1);
  Block block = true_block(random, rich_lens);
  block.lenses[0].prior = lens_prior(LensTerms().set());
  block.cameras[0].pivot = {{0.3, 0.2, -0.1}, 2};
  block.observations[0].weight = 0.7;

  Block tied = block;
  tied.points[0].sigma.setConstant(INFINITY);
  expect_jacobian_of_differences(tied);

  Block plane = block;
  plane.cameras[0].is_homography = true;
  expect_jacobian_of_differences(plane);

  block.targets = {{make_pose(random.rotation(), {0.1, 0.2, 0.3})}};
  block.observations[0].target = 0;
  expect_jacobian_of_differences(block);
  block.lenses[0].lens.fisheye = true;
  expect_jacobian_of_differences(block);
}

TEST(Block, BothSolversFindTheCamerasAndTheLensFromExactMarks) {
  for (const auto solver : {adjust, adjust_with_ceres}) {
    Random random(2);
    const Block truth = true_block(random, rich_lens);
    Block block = truth;
    nudge_cameras(block, random);
    block.lenses[0] = {plain_lens(3000, 2000, 0.8), 3000, 2000};
    block.lenses[0].prior.sigma.setConstant(INFINITY);

    EXPECT_LT(solver(block, {}), 1e-10);
    EXPECT_NEAR(block.lenses[0].lens.fy, rich_lens.fy, 1e-3);
    EXPECT_NEAR(block.lenses[0].lens.k1, rich_lens.k1, 1e-5);
    EXPECT_LT((centre_of(block.camera(3)) - centre_of(truth.camera(3))).norm(), 1e-5);
  }
}

TEST(Block, BothSolversReachTheSameCostWithPriorsAndARobustLoss) {
  Random random(3);
  Block direct = with_noise(true_block(random, rich_lens), 0.5, random);
  direct.observations[7].px.x() += 200;
  direct.soft_limit_px = 2;
  direct.lenses[0].prior = lens_prior(terms_of(LensModel::k1_k2_centre));
  direct.cameras[1].sigma.setConstant(1e-4);
  Block by_ceres = direct;

  const double cost_px2 = adjust(direct);
  EXPECT_NEAR(adjust_with_ceres(by_ceres), cost_px2, 1e-5 * cost_px2);
  EXPECT_NEAR(direct.lenses[0].lens.fx, rich_lens.fx, 15);
}

TEST(Block, AWeightedPointEndsBetweenItsSurveyAndItsRays) {
  Random random(4);
  Block block = true_block(random, rich_lens);
  for (BlockCamera& camera : block.cameras) camera.sigma.setZero();
  const Eigen::Vector3d truth = block.points[0].position;
  // Along one axis the rays say as much as the survey does when the sigmas are equal.
  double information = 0;
  for (int index = 0; index < 5; ++index) {
    const Camera camera = block.camera(index);
    const Eigen::Vector3d step(1e-6, 0, 0);
    information +=
        (residual_px(camera, truth + step, pixel_of(camera, truth).value()) / 1e-6).squaredNorm();
  }
  block.points[0] = {truth + Eigen::Vector3d(0.002, 0, 0), {1 / std::sqrt(information), 0, 0}};

  adjust(block);
  EXPECT_LT((block.points[0].position - truth - Eigen::Vector3d(0.001, 0, 0)).norm(), 1e-6);
}

TEST(Block, FindsTiePointsFromFourOfControlAndStatesTheFocalLengthsSpread) {
  Random random(5);
  const Lens<double> lens = plain_lens(3000, 2000, 0.7);
  const Block truth = true_block(random, lens);
  constexpr int trials = 100;
  double squares = 0, stated = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Block block = with_noise(truth, 0.5, random);
    block.lenses[0].prior = lens_prior(focal_term);
    nudge_cameras(block, random);
    for (std::size_t i = 4; i < block.points.size(); ++i) {
      block.points[i] = {truth.points[i].position + random_point(random, 0.05),
                         Eigen::Vector3d::Constant(INFINITY)};
    }
    adjust(block);
    ASSERT_LT((block.points[20].position - truth.points[20].position).norm(), 0.015);
    squares += std::pow(std::log(block.lenses[0].lens.fx / lens.fx), 2);
    stated += 0.25 * assess(block).value().cofactor(0, 0);
  }
  // The sampled spread has a standard error of 7%.
  EXPECT_NEAR(std::sqrt(squares / stated), 1, 0.2);
}

TEST(Consensus, FindsTheLineThatMostPointsLieOnAndStopsWhenTold) {
  std::vector<Eigen::Vector2d> points;
  points.reserve(30);
  for (int i = 0; i < 30; ++i) points.emplace_back(i, i % 3 == 0 ? i * i : 2 * i + 1);
  int trials = 0;
  const auto gradients_of = [&](const std::vector<int>& two) {
    ++trials;
    const Eigen::Vector2d along = points[two[1]] - points[two[0]];
    return std::vector{along.y() / along.x()};
  };
  const auto outliers = [&](double gradient) {
    return double(std::ranges::count_if(
        points, [&](const auto& point) { return point.y() != gradient * point.x() + 1; }));
  };
  const auto ranked = consensus<double>({30, 2, 100, 3}, gradients_of, outliers);
  ASSERT_EQ(ranked.size(), 3U);
  EXPECT_THAT(ranked[0], testing::FieldsAre(2, 10));
  EXPECT_EQ(std::exchange(trials, 0), 100);

  EXPECT_EQ(
      consensus<double>({30, 2, 100, 1, [](double) { return 7; }}, gradients_of, outliers).size(),
      1U);
  EXPECT_EQ(trials, 7);
}

}  // namespace
}  // namespace recto::test
