#include "host/surface/view_merit.hpp"

#include <gtest/gtest.h>

#include "tests/host/surface/site_wall.hpp"

namespace recto::test {
namespace {

// Two photos of a wall, of which `change` alters the second's views.
SiteWall weighed_wall(const std::function<void(int x, SiteView& second)>& change, float grey = 0.5F,
                      float detail = 1e-3F) {
  SiteWall wall(64, 32);
  // A wall with fine detail has coarse texture too.
  const auto colour = [&](int x, int y) { return plain(grey + (x % 2) * std::sqrt(detail))(x, y); };
  for (const int photo : {0, 1}) wall.add_photo(photo, colour);
  wall.for_each([&](int x, int, Site& site) {
    for (SiteView& view : site.views()) view.detail = detail;
    change(x, site.views()[1]);
  });
  weigh_views(wall.sites, 2);
  return wall;
}

int lowered(SiteWall& wall, int photo) {
  return wall.count([&](int, int, const Site& site) { return site.view_from(photo)->quality < 1; });
}

TEST(ViewMerit, BlurCountsWhereItIs) {
  SiteWall wall = weighed_wall([](int x, SiteView& view) { view.detail *= x < 32 ? 0.1F : 1; });

  EXPECT_EQ(lowered(wall, 0), 0);
  EXPECT_LT(wall.at(8, 8).view_from(1)->quality, 0.4);
  EXPECT_EQ(wall.at(56, 8).view_from(1)->quality, 1);
}

TEST(ViewMerit, WhatIsLeftOfNoiseOnABlankWallIsNotDetail) {
  SiteWall wall = weighed_wall([](int, SiteView& view) { view.detail = 1e-3F; }, 0.5F, 0);

  EXPECT_EQ(lowered(wall, 0), 0);
}

TEST(ViewMerit, APasserByDoesNotMakeAWallSeemBlurred) {
  SiteWall wall = weighed_wall([](int x, SiteView& view) {
    if (x < 32) view.colour = {0.6F, 0.2F, 0.2F}, view.detail = 0.01F;
  });

  EXPECT_EQ(lowered(wall, 0), 0);
}

TEST(ViewMerit, ADarkPhotoLosesButADarkThingDoesNot) {
  SiteWall underexposed = weighed_wall(
      [](int, SiteView& view) { view.colour /= 8, view.gain *= 8, view.detail /= 64; });
  SiteWall dark_thing = weighed_wall([](int, SiteView& view) { view.colour /= 8; });

  // It has 0.0625 of the 0.2 that would be enough.
  EXPECT_NEAR(underexposed.at(4, 4).view_from(1)->quality, 0.3125, 1e-5);
  EXPECT_EQ(lowered(underexposed, 0), 0);
  EXPECT_EQ(lowered(dark_thing, 1), 0);
}

TEST(ViewMerit, ClippingCountsWhereAnotherPhotoHasLess) {
  SiteWall wall = weighed_wall([](int x, SiteView& view) { view.clipped_share = x < 10 ? 1 : 0; });

  EXPECT_EQ(lowered(wall, 0), 0);
  EXPECT_EQ(lowered(wall, 1), 10 * 32);
}

TEST(ViewMerit, WhiteSkyDoesNotLoseToDarkStone) {
  SiteWall wall = weighed_wall(
      [](int, SiteView& view) { view.colour.setOnes(), view.clipped_share = 1; }, 0.3F);

  EXPECT_EQ(lowered(wall, 1), 0);
}

}  // namespace
}  // namespace recto::test
