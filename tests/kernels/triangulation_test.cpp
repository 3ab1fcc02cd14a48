#include <gmock/gmock.h>

#include <Eigen/SVD>

#include "examples/markers/synthetic_rig.hpp"
#include "host/markers/triangulation.hpp"
#include "tests/kernels/backends.hpp"

namespace recto {
namespace {

using Eigen::Vector3d;
using enum TriangulationMethod;

Vector3d position_of(const TriangulatedPoint& point) { return Vector3d(point.position.data()); }

// The last right singular vector of B, by Eigen, in the world's frame.
Vector3d solve_by_svd(std::span<const Camera> cameras, std::span<const Sighting> views) {
  Eigen::MatrixXd b(2 * views.size(), 4);
  Eigen::Index row = 0;
  for (const Sighting& view : views) {
    const auto& p = cameras[view.camera].camera_from_world;
    const Undistorted<double> ray = from_pixel(cameras[view.camera].lens, view.x_px, view.y_px);
    b.row(row++) = ray.u * p.row(2) - p.row(0);
    b.row(row++) = ray.v * p.row(2) - p.row(1);
  }
  Eigen::MatrixXd square = Eigen::MatrixXd::Zero(b.rows(), b.rows());
  square.topLeftCorner(b.rows(), 4) = b;
  // Square, so that no QR code is compiled. The padding's singular values are 0 and come last.
  const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::NoQRPreconditioner> svd(square,
                                                                         Eigen::ComputeFullV);
  return svd.matrixV().col(3).head<3>() / svd.matrixV()(3, 3);
}

double squared_pixel_error(std::span<const Camera> cameras, std::span<const Sighting> views,
                           const Vector3d& point) {
  double sum = 0;
  for (const Sighting& view : views) {
    const Eigen::Vector2d measured(view.x_px, view.y_px);
    sum += (pixel_in_image(cameras[view.camera], point).value() - measured).squaredNorm();
  }
  return sum;
}

Camera looking_along_z(const Vector3d& centre) {
  Camera camera{.width_px = 2000, .height_px = 2000};
  camera.lens = {.fx = 1000, .fy = 1000, .cx = 1000, .cy = 1000};
  camera.camera_from_world.col(3) = -centre;
  return camera;
}

class Triangulate : public test::OnEveryBackend {
 protected:
  Triangulation solve(const Sightings& sightings, TriangulationMethod method) {
    return triangulate(backend(), make_rig(cameras), sightings,
                       {.method = method, .noise_px = 0.3, .gate_px = 1.5});
  }

  PointStatus status_of(const std::vector<Sighting>& views, TriangulationMethod method) {
    return solve({views, {0, views.size()}}, method).points[0].status;
  }

  std::vector<Camera> cameras = make_camera_ring({});
  std::vector<Vector3d> truth = scatter_points(203, {0, 0, 1}, 1.6);
};

TEST_P(Triangulate, FindsExactPointsThroughEveryLensModel) {
  cameras[1].lens.k4 = 0.3, cameras[1].lens.k5 = 0.02, cameras[1].lens.k6 = 0.01;
  cameras[2].lens = {.fx = 700, .fy = 710, .cx = 950, .cy = 530, .k1 = 0.05, .fisheye = true};
  cameras[3].lens.skew = 2;
  cameras[4].lens = {.fx = 1300, .fy = 1350, .cx = 950, .cy = 530, .skew = 3};
  const Sightings sightings = observe_points(cameras, truth, {});

  for (const TriangulationMethod method : {dlt, refined, robust}) {
    const Triangulation result = solve(sightings, method);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      ASSERT_LT((position_of(result.points[i]) - truth[i]).norm(), 1e-9);
      ASSERT_EQ(result.points[i].views, 8);
    }
  }
}

TEST_P(Triangulate, DltIsTheLastSingularVectorAlsoWithWrongViews) {
  const Sightings sightings =
      observe_points(cameras, truth, {.noise_px = 2, .missing_share = 0.5, .wrong_share = 0.3});

  const Triangulation result = solve(sightings, dlt);

  int compared = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    if (!result.points[i].is_solved()) continue;
    const Vector3d expected = solve_by_svd(cameras, sightings.of(i));
    ASSERT_LT((position_of(result.points[i]) - expected).norm(), 1e-9) << i;
    ++compared;
  }
  EXPECT_GT(compared, 180);
}

TEST_P(Triangulate, RefinedHasTheLeastPixelErrorAndReportsIt) {
  cameras[4].lens = {.fx = 1300, .fy = 1350, .cx = 950, .cy = 530, .skew = 30};
  const Sightings sightings = observe_points(cameras, truth, {.noise_px = 2, .missing_share = 0.2});

  const Triangulation result = solve(sightings, refined);

  for (std::size_t i = 0; i < truth.size(); ++i) {
    ASSERT_EQ(result.points[i].is_solved(), sightings.of(i).size() > 1) << sightings.of(i).size();
    if (!result.points[i].is_solved()) continue;
    const Vector3d point = position_of(result.points[i]);
    const double error = squared_pixel_error(cameras, sightings.of(i), point);
    ASSERT_NEAR(result.points[i].rms_px, std::sqrt(error / double(sightings.of(i).size())), 1e-4);
    for (int side = 0; side < 6; ++side) {
      const Vector3d nudge = Vector3d::Unit(side / 2) * (side % 2 == 0 ? 1e-6 : -1e-6);
      ASSERT_GT(squared_pixel_error(cameras, sightings.of(i), point + nudge), error);
    }
  }
}

TEST_P(Triangulate, SigmaIsThatOfAStereoPair) {
  cameras = {looking_along_z({-0.5, 0, 0}), looking_along_z({0.5, 0, 0})};
  truth = {{0, 0, 4}};

  const TriangulatedPoint point = solve(observe_points(cameras, truth, {}), robust).points[0];

  // Across: noise z / f, halved in variance. In depth: sqrt(2) noise z^2 / (f baseline).
  EXPECT_NEAR(point.sigma[0], 0.3 * 4 / 1000 / std::sqrt(2), 1e-9);
  EXPECT_NEAR(point.sigma[1], 0.3 * 4 / 1000 / std::sqrt(2), 1e-9);
  EXPECT_NEAR(point.sigma[2], std::sqrt(2) * 0.3 * 16 / 1000, 1e-9);
}

TEST_P(Triangulate, LosesNoAccuracyAtUtmCoordinates) {
  const Vector3d far(500000, 5400000, 300);
  const Sightings sightings = observe_points(cameras, truth, {});
  cameras = make_camera_ring({.centre = far + Vector3d(0, 0, 1)});

  for (const TriangulationMethod method : {dlt, refined, robust}) {
    const Triangulation result = solve(sightings, method);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      // A double steps by 1e-9 m there.
      ASSERT_LT((position_of(result.points[i]) - far - truth[i]).norm(), 1e-8);
    }
  }
}

TEST_P(Triangulate, RobustFindsTwoWrongViewsAmongFive) {
  cameras = make_camera_ring({.cameras = 5});
  Sightings sightings = observe_points(cameras, truth, {.noise_px = 0.2});
  for (std::size_t i = 0; i < truth.size(); ++i) {
    sightings.views[5 * i + i % 5].x_px += 20 + double(i);
    sightings.views[5 * i + (i + 1 + i % 3) % 5].y_px -= 230 - double(i);
  }

  const Triangulation result = solve(sightings, robust);

  for (std::size_t i = 0; i < truth.size(); ++i) {
    ASSERT_EQ(result.points[i].views, 3) << i;
    ASSERT_EQ(result.views[5 * i + i % 5].status, ViewStatus::dropped);
    ASSERT_LT((position_of(result.points[i]) - truth[i]).norm(), 0.004);
  }
}

TEST_P(Triangulate, RobustWorksWithTheMostCameras) {
  cameras = make_camera_ring({.cameras = most_rig_cameras});
  truth.resize(19);
  const Sightings sightings =
      observe_points(cameras, truth, {.noise_px = 0.3, .missing_share = 0.5, .wrong_share = 0.3});

  const Triangulation result = solve(sightings, robust);

  for (std::size_t i = 0; i < truth.size(); ++i) {
    EXPECT_LT((position_of(result.points[i]) - truth[i]).norm(), 0.001);
  }
}

TEST_P(Triangulate, APointDoesNotDependOnItsNeighboursInTheBatch) {
  const Sightings all =
      observe_points(cameras, truth, {.noise_px = 0.3, .missing_share = 0.5, .wrong_share = 0.3});

  for (const TriangulationMethod method : {dlt, refined, robust}) {
    const Triangulation together = solve(all, method);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      const Sightings one{{all.of(i).begin(), all.of(i).end()}, {0, all.of(i).size()}};
      const TriangulatedPoint alone = solve(one, method).points[0];
      ASSERT_EQ(alone.status, together.points[i].status);
      if (!alone.is_solved()) continue;
      ASSERT_EQ(alone.position, together.points[i].position);
      ASSERT_EQ(alone.sigma, together.points[i].sigma);
    }
  }
}

TEST_P(Triangulate, AWeightCountsAsSoManyViews) {
  cameras = {looking_along_z({-1, 0, 0}), looking_along_z({1, 0, 0})};
  const Sightings sightings{{{0, 1250, 1000, 3}, {1, 750, 1001, 1}}, {0, 2}};

  // The weighted mean of the rows is a quarter of a pixel, and a pixel is 4 mm.
  EXPECT_NEAR(solve(sightings, robust).points[0].position[1], 0.001, 1e-7);
}

TEST_P(Triangulate, SaysWhyAPointIsUnsolved) {
  cameras = {looking_along_z({-1, 0, 0}), looking_along_z({1, 0, 0}),
             looking_along_z({1.002, 0, 0}), looking_along_z({1, 0, 0})};

  for (const TriangulationMethod method : {dlt, refined, robust}) {
    using enum PointStatus;
    EXPECT_EQ(status_of({{0, 1250, 1000}, {1, 750, 1000}}, method), solved);
    EXPECT_EQ(status_of({}, method), too_few_views);
    EXPECT_EQ(status_of({{0, 1250, 1000}}, method), too_few_views);
    EXPECT_EQ(status_of({{0, 750, 1000}, {1, 1250, 1000}}, method), behind_camera);
    EXPECT_EQ(status_of({{0, 750, 1000}, {1, 1250, 1000}, {2, 1251, 1000}}, method), behind_camera);
    EXPECT_EQ(status_of({{0, 900, 800}, {1, 900, 800}}, method), parallel_rays);
    EXPECT_EQ(status_of({{1, 750, 1000}, {2, 749.5, 1000}}, method), parallel_rays);
    // Rays from one place meet there.
    EXPECT_NE(status_of({{1, 750, 1000}, {3, 300, 700}}, method), solved);
  }
}

TEST_P(Triangulate, RobustKeepsNoPointThatItsViewsCannotAgreeOn) {
  cameras = {looking_along_z({-1, 0, 0}), looking_along_z({1, 0, 0}), looking_along_z({0, 0, 0})};

  EXPECT_EQ(status_of({{0, 1250, 1000}, {1, 750, 1040}}, robust), PointStatus::conflicting_views);
  // Along the baseline each pair meets, in three different points.
  EXPECT_EQ(status_of({{0, 1250, 1000}, {1, 750, 1000}, {2, 1060, 1000}}, robust),
            PointStatus::conflicting_views);
  EXPECT_EQ(status_of({{0, 1250, 1000}, {1, 750, 1000}, {2, 1000, 1060}}, robust),
            PointStatus::solved);
}

TEST_P(Triangulate, ReportsAPixelThatNoRayOfTheLensReaches) {
  cameras[0].lens = with_fold_limit({.fx = 1400, .fy = 1400, .cx = 960, .cy = 540, .k1 = -0.4});
  Sightings sightings = observe_points(cameras, truth, {});
  sightings.views[0].x_px = 1919, sightings.views[0].y_px = 1079;  // The curve peaks at 852 px.

  for (const TriangulationMethod method : {dlt, refined}) {
    const Triangulation result = solve(sightings, method);

    EXPECT_EQ(result.views[0].status, ViewStatus::outside_lens);
    EXPECT_EQ(result.points[0].views, 7);
    EXPECT_LT((position_of(result.points[0]) - truth[0]).norm(), 1e-9);
  }
}

TEST_P(Triangulate, ACrossCheckIsWhatItsViewAddsToTheLeastCost) {
  const Sightings all = observe_points(cameras, std::span(truth).first(1), {.noise_px = 0.5});
  const auto least_cost = [&](const std::vector<Sighting>& views) {
    const Vector3d point = position_of(solve({views, {0, views.size()}}, refined).points[0]);
    return squared_pixel_error(cameras, views, point);
  };
  Rig rig = make_rig(cameras);
  for (const bool is_left_out : {false, true}) {
    rig.cameras[all.views[0].camera].left_out = is_left_out;
    for (const TriangulationMethod method : {dlt, refined}) {
      const ViewFit first =
          triangulate(backend(), rig, all, {method}, CrossChecks::compute).views[0];

      EXPECT_EQ(first.status, is_left_out ? ViewStatus::dropped : ViewStatus::used);
      EXPECT_NEAR(first.squared_cross_check_px,
                  least_cost(all.views) - least_cost({all.views.begin() + 1, all.views.end()}),
                  1e-3);
    }
  }
}

RUN_ON_EVERY_BACKEND(Triangulate);

}  // namespace
}  // namespace recto
