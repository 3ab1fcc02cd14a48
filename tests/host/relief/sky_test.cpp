#include <gtest/gtest.h>

#include "host/relief/sweep/sky.hpp"

#include "host/io/image/image.hpp"

namespace recto {
namespace {

// A level camera at the origin looks along +Y, so its horizon is row 100.
class SkyInPhoto : public testing::Test {
 protected:
  SkyInPhoto() {
    camera.camera_from_world << 1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0;
    fill({0, 0, 300, 200}, {120, 100, 80});
  }

  void fill(const Rect& area, const std::array<std::uint8_t, 3>& colour) {
    for (int i = 0; i < area.area(); ++i)
      std::ranges::copy(colour, photo.view().at(area.x + i % area.width, area.y + i / area.width));
  }

  SkyMask sky(const std::vector<Eigen::Vector3d>& solid = {}) {
    return {photo.view(), 1, camera, Eigen::Vector3d::UnitZ(), solid};
  }

  Camera camera{"", 300, 200, {.fx = 100, .fy = 100, .cx = 150, .cy = 100}};
  Image photo{300, 200, {3, 1}};
};

TEST_F(SkyInPhoto, IsWhatLeadsToTheEdgeAboveTheHorizon) {
  fill({0, 0, 300, 50}, {110, 160, 230});
  fill({40, 10, 30, 20}, {250, 250, 250});   // A cloud with sharp edges.
  fill({100, 70, 40, 25}, {110, 160, 230});  // A window that mirrors the sky.
  fill({0, 150, 300, 50}, {240, 240, 245});  // Snow.

  const SkyMask mask = sky();

  EXPECT_TRUE(mask.covers({200, 49}));
  EXPECT_FALSE(mask.covers({200, 50}));
  EXPECT_TRUE(mask.covers({55, 20}));
  EXPECT_FALSE(mask.covers({120, 80}));
  EXPECT_FALSE(mask.covers({120, 180}));
}

TEST_F(SkyInPhoto, IsNoWhiteWallThatHasSurveyedPoints) {
  fill({0, 0, 300, 90}, {235, 235, 235});

  EXPECT_TRUE(sky().covers({150, 40}));
  EXPECT_FALSE(sky({{-5, 10, 5}, {5, 10, 5}}).covers({150, 40}));
}

}  // namespace
}  // namespace recto
