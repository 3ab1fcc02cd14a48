#include "host/surface/depth_map.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/host/surface/sheet_mesh.hpp"

namespace recto {
namespace {

// The camera looks along z from a place with a survey's large coordinates.
class DepthMap : public testing::Test {
 protected:
  static constexpr float nothing = -1e30F;

  DepthMap() { camera.camera_from_world.col(3) = -eye; }

  // Its corners are measured from the eye.
  void add_quad(int surface, std::vector<Eigen::Vector3d> corners) {
    for (Eigen::Vector3d& corner : corners) corner += eye;
    meshes[surface] = std::make_shared<Mesh>(Mesh{corners, {{0, 1, 2}, {0, 2, 3}}});
  }

  void add_square(int surface, double half, double z) {
    add_quad(surface, {{-half, -half, z}, {half, -half, z}, {half, half, z}, {-half, half, z}});
  }

  void draw(const SurfaceSlack& slack = {}, const std::array<double, 2>& range = {-1e30, 1e30}) {
    frame = depth_frame(camera, eye + Eigen::Vector3d(1, 2, 3), range);
    map.resize(std::size_t(frame.width) * frame.height);
    const MutableImageView view{reinterpret_cast<std::uint8_t*>(map.data()),
                                frame.width,
                                frame.height,
                                std::ptrdiff_t{4} * frame.width,
                                {1, 4}};
    draw_depth_map(frame, meshes, view, slack);
  }

  // On the ray through the point (x, y, 1) from the eye.
  float nearness_at(double x, double y) const {
    const Eigen::Vector3d local = eye - frame.origin + Eigen::Vector3d(x, y, 1);
    const Eigen::Vector3d at = (frame.map_from_local * local.homogeneous()).hnormalized();
    return map.at(std::lround(at.y()) * frame.width + std::lround(at.x()));
  }

  const Eigen::Vector3d eye{500'000, 4'200'000, 300};
  Camera camera{
      .width_px = 320, .height_px = 240, .lens = {.fx = 250, .fy = 250, .cx = 159.5, .cy = 119.5}};
  SurfaceMeshes meshes;
  DepthFrame frame;
  std::vector<float> map;
};

TEST_F(DepthMap, HoldsTheInverseDepthOfALeaningWallWithoutGaps) {
  add_quad(0, {{-10, -9, 2}, {10, -9, 8}, {10, 9, 8}, {-10, 9, 2}});  // z = 5 + 0.3 x

  draw();

  EXPECT_GT(std::ranges::min(map), 0);
  for (const double x : {-0.63, -0.2, 0.0, 0.63}) {
    // Half a pixel aside, it differs by 0.06 / 500.
    EXPECT_NEAR(nearness_at(x, 0.7 * x), (1 - 0.3 * x) / 5, 1.3e-4) << x;
  }
}

TEST_F(DepthMap, AFineMeshGivesTheMapOfItsPlaneUpToItsOutline) {
  // The plane z = 5 + 0.3 x, from x = -1 on and past the other three edges of the map.
  const auto point = [](double u, double v) {
    return Eigen::Vector3d(-1 + 6 * u, -4 + 8 * v, 5 + 0.3 * (-1 + 6 * u));
  };
  add_quad(0, {point(0, 0), point(1, 0), point(1, 1), point(0, 1)});
  draw();
  const std::vector<float> of_quad = map;

  for (const int cells : {37, 400}) {
    meshes[0] = std::make_shared<Mesh>(test::sheet(cells, cells, point, eye));
    draw();

    for (std::size_t i = 0; i < map.size(); ++i) ASSERT_NEAR(map[i], of_quad[i], 1e-7) << i;
  }
}

TEST_F(DepthMap, TheNearerSurfaceWinsInEitherOrder) {
  for (const int near : {0, 1}) {
    add_square(near, 0.4, 2);
    add_square(1 - near, 2, 5);

    draw();

    EXPECT_FLOAT_EQ(nearness_at(0.19, -0.19), 1 / 2.0F);
    EXPECT_FLOAT_EQ(nearness_at(0.21, -0.19), 1 / 5.0F);
    EXPECT_EQ(nearness_at(0.41, 0), nothing);
  }
}

TEST_F(DepthMap, DrawsOnlyWhatLiesBeforeTheCamera) {
  add_quad(0, {{-99, 1.5, -99}, {99, 1.5, -99}, {99, 1.5, 99}, {-99, 1.5, 99}});  // The floor.
  add_square(1, 9, -2);

  draw();

  for (const double y : {0.05, 0.2, 0.47}) EXPECT_NEAR(nearness_at(0.3, y), y / 1.5, 1.4e-3) << y;
  EXPECT_EQ(nearness_at(0.3, -0.2), nothing);
}

TEST_F(DepthMap, SlackMovesASurfaceBackWithinItsOutline) {
  add_square(0, 1, 4);

  draw({{0, 1.0}});

  EXPECT_FLOAT_EQ(nearness_at(0.24, 0.24), 1 / 5.0F);
  EXPECT_EQ(nearness_at(0.26, 0.24), nothing);
}

TEST_F(DepthMap, AnOrthographicViewLeavesOutWhatLiesBeforeItsRange) {
  camera.lens = {};
  camera.camera_from_world << 100, 0, 0, 160 - 100 * eye.x(), 0, 100, 0, 120 - 100 * eye.y(), 0, 0,
      0, 1;
  add_square(0, 0.3, 2);
  add_square(1, 1, 7);

  draw();
  // Depths count from the frame's origin, at z = 3.
  EXPECT_FLOAT_EQ(nearness_at(0.28, 0), 1);
  EXPECT_FLOAT_EQ(nearness_at(0.32, 0), -4);
  EXPECT_NEAR(frame.pixel_per_w, 0.01, 2e-4);  // The map has a margin of 1%.

  draw({}, {eye.z() + 4, eye.z() + 10});
  EXPECT_FLOAT_EQ(nearness_at(0, 0), -4);
}

TEST_F(DepthMap, TheFieldOfViewReachesTheCornersOfABarrelLens) {
  // The corner, at a radius of 0.8, shows the ray at 1: r (1 - 0.2 r^2) = 0.8.
  camera.lens.k1 = -0.2;

  const Eigen::AlignedBox2d field = field_of_view(camera);

  EXPECT_TRUE(field.contains(Eigen::Vector2d(-0.8, 0.6)));
  EXPECT_LT((field.sizes() - Eigen::Vector2d(1.6, 1.2)).maxCoeff(), 0.02);
}

}  // namespace
}  // namespace recto
