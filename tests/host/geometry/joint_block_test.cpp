#include <gmock/gmock.h>

#include "host/geometry/linear_algebra.hpp"
#include "host/geometry/normal_equations.hpp"
#include "host/geometry/precision.hpp"
#include "host/geometry/two_views.hpp"
#include "tests/host/geometry/aimed_camera.hpp"
#include "tests/host/geometry/scene.hpp"

namespace recto::test {
namespace {

// Cameras along a wall, with one lens for each half. Every 25th point is surveyed.
Block strip_of(int cameras, int points, Random& random) {
  const Lens<double> lens = plain_lens(3000, 2000, 0.7);
  const BlockLens shared{lens, 3000, 2000, lens_prior(focal_term | k1_term)};
  Block block{.lenses = {shared, shared}, .noise_px = 0.5};
  for (int i = 0; i < cameras; ++i) {
    const Camera camera = aimed_camera({1.5 * i, -6, random.uniform(-1, 1)},
                                       {1.5 * i + random.uniform(-1, 1), 0, 0}, lens, 0);
    block.cameras.push_back({camera.camera_from_world,
                             2 * i / cameras,
                             PoseStep::Constant(INFINITY),
                             false,
                             {centre_of(camera)}});
  }
  for (int i = 0; i < points; ++i) {
    const Eigen::Vector3d point(1.5 * (cameras - 1) * i / points, random.uniform(-1, 1),
                                random.uniform(-1.5, 1.5));
    block.points.push_back({point, Eigen::Vector3d::Constant(i % 25 == 0 ? 0.003 : INFINITY)});
    for (int camera = 0; camera < cameras; ++camera) {
      if (std::abs(point.x() - 1.5 * camera) > 2.6) continue;
      const Eigen::Vector2d noise(random.normal(0.5), random.normal(0.5));
      block.observations.push_back({camera, i,
                                    pixel_of(block.camera(camera), point).value() + noise, -1,
                                    1 + 0.5 * (i % 2)});
    }
  }
  return block;
}

TEST(JointBlock, ReachesTheCostThatCeresDoesWithinANarrowEnvelope) {
  Random random(1);
  Block direct = strip_of(30, 1500, random);
  direct.observations[70].px.x() += 100;
  direct.soft_limit_px = 3;
  Block by_ceres = direct;
  const BlockModel model(by_ceres);
  EXPECT_LT(EnvelopeMatrix(model.envelope()).entries(), 30 * model.shared_size());

  const double cost_px2 = adjust(direct);

  EXPECT_NEAR(adjust_with_ceres(by_ceres), cost_px2, 1e-6 * cost_px2);
  EXPECT_LT((centre_of(direct.camera(17)) - centre_of(by_ceres.camera(17))).norm(), 1e-5);
}

TEST(JointBlock, HasThePrecisionThatInvertingAllItsUnknownsGives) {
  Random random(2);
  const Block block = strip_of(8, 101, random);
  const BlockModel model(block);
  Eigen::MatrixXd design = Eigen::MatrixXd::Zero(2 * std::ssize(block.observations), model.size());
  for (Eigen::Index row = 0; const BlockObservation& seen : block.observations) {
    LinearObservation at;
    ASSERT_TRUE(model.evaluate(seen, true, at));
    int column = 0;
    for (const Unknowns* part : model.of(seen)) {
      for (int i = 0; i < part->count; ++i)
        design.block<2, 1>(row, part->first + i) = at.jacobian.col(column++);
    }
    row += 2;
  }
  Eigen::MatrixXd normal = normal_matrix(design);
  for (int i = 0; i < model.size(); ++i) normal(i, i) += std::pow(model.prior_weights()[i], 2);
  const Eigen::MatrixXd whole = invert_positive_definite(normal).value();

  const Precision precision = precision_of(block, 60).value();

  const auto expect_part = [&](const Eigen::MatrixXd& found, const Unknowns& part) {
    EXPECT_TRUE(
        found.isApprox(whole.block(part.first, part.first, found.rows(), found.rows()), 1e-6));
  };
  for (int camera = 0; camera < 8; ++camera)
    expect_part(precision.cameras[camera], model.of_camera(camera));
  expect_part(precision.lenses[1].topLeftCorner(1, 1), model.of_lens(1));
  ASSERT_GT(precision.observations.size(), 150U);
  for (Eigen::Index i = 0; i < std::ssize(precision.observations); i += 7) {
    const BlockObservation& seen = block.observations[i];
    expect_part(precision.points[seen.point], *model.of(seen)[2]);
    const Eigen::MatrixXd rows = design.middleRows(2 * i, 2), weighted = rows.lazyProduct(whole);
    EXPECT_TRUE(
        precision.observations[i].fitted.isApprox(weighted.lazyProduct(rows.transpose()), 1e-6));
  }
}

TEST(TwoViews, BothMatricesGiveTheTruePoseAmongWrongMatches) {
  Random random(3);
  const Pose truth =
      make_pose(rotation_by({0.05, -0.2, 0.1}), Eigen::Vector3d(3, 0.4, 1).normalized());
  for (const bool is_flat : {true, false}) {
    std::vector<RayPair> pairs;
    for (int i = 0; i < 80; ++i) {
      Eigen::Vector3d point(random.uniform(-2, 2), random.uniform(-2, 2), 5);
      point.z() += is_flat ? 0.3 * point.x() : random.uniform(-2, 2);
      const Eigen::Vector3d seen = transformed(truth, point) +
                                   Eigen::Vector3d(0, i % 5 == 0 ? random.uniform(0.3, 1) : 0, 0);
      pairs.push_back({point / point.z(), seen / seen.z()});
    }

    const auto poses = is_flat ? poses_of_homography(homography_consensus(pairs, 1e-4))
                               : poses_of_essential(epipolar_consensus(pairs, 1e-4));

    EXPECT_EQ(
        std::ranges::count_if(poses, [&](const Pose& pose) { return pose.isApprox(truth, 1e-6); }),
        1)
        << is_flat;
  }
}

}  // namespace
}  // namespace recto::test
