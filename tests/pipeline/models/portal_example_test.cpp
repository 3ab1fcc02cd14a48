// The generated front that relief is measured on, against the dimensions in its header.
#include "examples/portal.hpp"

#include <gtest/gtest.h>

namespace recto::test {
namespace {

TEST(PortalExample, HasItsStatedHeights) {
  const double stated[][3] = {{3, 1, 0},      {6, 1, -1.2},    {7.15, 2, -0.8}, {6, 4.05, -0.4},
                              {3.6, 2, 0.3},  {3.78, 2, 0.24}, {8.5, 2, 1.28},  {1, 5.8, 0.4},
                              {1, 5.5, 0.12}, {1.7, 3, -0.3},  {10.5, 3, 0.06}, {6, 7.9, 0}};
  for (const auto& [u, v, height] : stated)
    EXPECT_NEAR(front_truth(u, v).height, height, 1e-9) << u << " " << v;
  EXPECT_EQ(front_truth(1.7, 3).matter, FrontMatter::glass);
  EXPECT_EQ(front_truth(10.5, 3).matter, FrontMatter::plaster);
  EXPECT_EQ(front_truth(1, 7).matter, FrontMatter::sky);
  EXPECT_TRUE(std::isnan(front_truth(1, 7).height));
}

TEST(PortalExample, ASlantingRayMeetsAJambAndASoffit) {
  const FrontHit jamb = hit_front({6, -1.4, 2}, {1, 1, 0});
  const FrontHit soffit = hit_front({6, -1.4, 2.6}, {0, 1, 1});

  // The outer order has a radius of 1.6.
  EXPECT_NEAR(jamb.reach, 1.6, 1e-9);
  EXPECT_NEAR(jamb.normal.x(), -1, 1e-9);
  EXPECT_NEAR(soffit.reach, 1.6, 1e-9);
  EXPECT_NEAR(soffit.normal.z(), -1, 1e-9);
}

TEST(PortalExample, APhotoShowsTheTrueColoursWhereItsCameraPutsThem) {
  const Portal portal{.megapixels = 0.2};
  const Shot shot = portal.shot(4);
  const Image photo = portal.photograph(4);
  constexpr int places = 200;
  double squares = 0;
  for (int i = 0; i < places; ++i) {
    const double u = 6 + 0.5 * cell_noise(i, 0, 1), v = 1.5 + cell_noise(i, 1, 1);
    const FrontTruth door = front_truth(u, v, portal.footprint());
    const Eigen::Vector2d px = shot.pixel_showing({u, -door.height, v}).array().round();
    squares +=
        std::pow(photo.view().at(int(px.x()), int(px.y()))[0] / shot.exposure - door.colour[0], 2);
  }
  // The nearest pixel is up to half a pixel off, on a grain that varies by 11 levels.
  EXPECT_LT(std::sqrt(squares / places), 7);
}

}  // namespace
}  // namespace recto::test
