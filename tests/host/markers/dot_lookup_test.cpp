#include <gmock/gmock.h>

#include "examples/markers/synthetic_crowd.hpp"
#include "host/markers/unlabelled/free_dots.hpp"
#include "host/markers/unlabelled/nearby_balls.hpp"
#include "host/markers/unlabelled/point_sieve.hpp"

namespace recto {
namespace {

Vec3<double> from_rig_origin(const Rig& rig, const Eigen::Vector3d& point) {
  return {point.x() - rig.origin[0], point.y() - rig.origin[1], point.z() - rig.origin[2]};
}

TEST(FrameRays, PassThroughTheirPointsInWideLensesAndLeaveOutADotBeyondTheFold) {
  std::vector<Camera> cameras = make_camera_ring({.cameras = 3, .radius = 1.5});
  cameras[0].lens = with_fold_limit({.fx = 600, .fy = 500, .cx = 960, .cy = 540, .k1 = -0.25});
  cameras[2].lens = {.fx = 400, .fy = 400, .cx = 960, .cy = 540, .k1 = 0.02, .fisheye = true};
  const Rig rig = make_rig(cameras);
  for (const Eigen::Vector3d& point : scatter_points(200, {0, 0, 1}, 2)) {
    DotFrame frame{0, observe_points(cameras, {&point, 1}, {}).views};
    frame.dots.push_back({0, 1900, 540});  // That lens reaches no further than 1422.
    frame.sort();

    const FrameRays rays(rig, frame);

    ASSERT_EQ(rays.size(), std::ssize(frame.dots) - 1);
    for (int ray = 0; ray < rays.size(); ++ray) {
      // A tenth of the least noise that matching assumes.
      EXPECT_LT(std::sqrt(rays[ray].squared_residual_px(from_rig_origin(rig, point))), 1e-4);
    }
  }
}

TEST(DotBands, GiveTheNearestFreeDotOfEachCameraThatIsLacking) {
  constexpr double reach_px = 20;
  Crowd crowd = make_crowd({.cameras = 5, .markers = 150, .frames = 1});
  DotFrame& frame = crowd.frames[0];
  std::erase_if(frame.dots, [](const Sighting& dot) { return dot.camera == 3; });
  const Rig rig = make_rig(crowd.cameras);
  const FrameRays rays(rig, frame);
  FreeDots free(rays, 5);
  for (int ray = 0; ray < rays.size(); ray += 3) free.take(ray, frame.dots[rays[ray].dot].camera);
  DotBands bands(rig, frame, rays);
  const int held = rays.first_of(1);

  for (const Eigen::Vector3d& point : scatter_points(200, {0, 0, 1}, 3)) {
    std::vector<int> chosen{held}, expected{held};
    bands.add_nearest(from_rig_origin(rig, point), reach_px, free, chosen);

    for (const int camera : {0, 2, 4}) {
      const auto pixel = pixel_in_image(crowd.cameras[camera], point);
      if (!pixel) continue;
      const auto miss_px = [&](int ray) {
        const Sighting& dot = frame.dots[rays[ray].dot];
        return std::hypot(dot.x_px - pixel->x(), dot.y_px - pixel->y());
      };
      const int nearest = std::ranges::min(free.of(camera), {}, miss_px);
      if (miss_px(nearest) < reach_px) expected.push_back(nearest);
    }
    EXPECT_EQ(chosen, expected);
  }
}

TEST(PointSieve, OffersEveryPointWithinReachInOrderAndNoFarOne) {
  constexpr double reach_px = 30;
  const Crowd crowd = make_crowd({.cameras = 2, .markers = 101, .frames = 2});
  const Rig rig = make_rig(crowd.cameras);
  const FrameRays rays(rig, crowd.frames[1]);
  PointSieve sieve;
  for (const Eigen::Vector3d& point : crowd.truth[0]) sieve.add(from_rig_origin(rig, 2 * point));
  for (int index = 0; index < 101; ++index) {
    sieve.move(index, from_rig_origin(rig, crowd.truth[1][index]));
  }

  for (int ray = 0; ray < rays.size(); ++ray) {
    std::vector<int> offered;
    EXPECT_FALSE(sieve.offer_near(rays[ray], reach_px, [&](int index) {
      offered.push_back(index);
      return false;
    }));

    EXPECT_TRUE(std::ranges::is_sorted(offered));
    for (int index = 0; index < 101; ++index) {
      const double miss_px =
          std::sqrt(rays[ray].squared_residual_px(from_rig_origin(rig, crowd.truth[1][index])));
      if (miss_px > reach_px && miss_px < 2.1 * reach_px) continue;
      EXPECT_EQ(std::ranges::count(offered, index), miss_px <= reach_px);
    }
  }
}

TEST(NearbyBalls, AreThoseThatALookAtEveryOneFinds) {
  std::vector<Ball> balls;
  for (const Eigen::Vector3d& centre : scatter_points(300, {500'000, 0, 0}, 2)) {
    balls.push_back({centre, balls.size() % 50 == 0 ? 1.5 : 0.005 * double(balls.size() % 9)});
  }
  NearbyBalls nearby(balls, 0.2);

  for (const Eigen::Vector3d& centre : scatter_points(100, {500'000, 0, 0}, 2.5)) {
    std::vector<int> expected;
    for (int place = 0; place < std::ssize(balls); ++place) {
      if ((balls[place].centre - centre).squaredNorm() <= balls[place].squared_radius + 0.05) {
        expected.push_back(place);
      }
    }
    const std::span<const int> found = nearby.near({centre, 0.05});
    EXPECT_EQ(std::vector(found.begin(), found.end()), expected);
  }
}

}  // namespace
}  // namespace recto
