#include "host/surface/view_choice.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "tests/host/surface/site_wall.hpp"

namespace recto::test {
namespace {

int wrong_choices(SiteWall& wall, const std::function<int(int, int)>& right_photo) {
  choose_views(wall.lattice, wall.sites);
  return wall.count(
      [&](int x, int y, const Site& site) { return site.chosen_photo != right_photo(x, y); });
}

TEST(ViewChoice, PutsTheSeamWhereTheQualitiesCross) {
  SiteWall wall(40, 12);
  wall.add_photo(0, plain(0.5F), [](int x, int) { return 50 - x; });
  wall.add_photo(1, plain(0.5F), [](int x, int) { return 21 + x; });

  choose_views(wall.lattice, wall.sites);

  // Message passing is only nearly exact on a grid, and next to the crossing they differ by 3%.
  wall.for_each([](int x, int y, const Site& site) {
    if (std::abs(x - 14.5) < 1) return;
    EXPECT_EQ(site.chosen_photo, x < 14.5 ? 0 : 1) << x << " " << y;
  });
}

TEST(ViewChoice, CutsOutOnlyAnIslandThatIsWorthItsSeam) {
  const auto is_large = [](int x, int y) { return x >= 4 && x < 20 && y >= 4 && y < 20; };
  const auto is_small = [](int x, int y) { return x == 30 && y == 10; };
  SiteWall wall(40, 24);
  wall.add_photo(0, plain(0.5F));
  wall.add_photo(1, plain(0.5F),
                 [&](int x, int y) { return is_large(x, y) || is_small(x, y) ? 2 : 0.5; });

  EXPECT_EQ(wrong_choices(wall, is_large), 0);
}

TEST(ViewChoice, LeadsTheSeamThroughWhereThePhotosAgree) {
  SiteWall wall(40, 12);
  wall.add_photo(0, plain(0.5F), [](int x, int) { return x < 30; });
  wall.add_photo(
      1, [](int x, int y) { return plain(x == 24 || x == 25 ? 0.5F : 0.6F)(x, y); },
      [](int x, int) { return x >= 10; });

  EXPECT_EQ(wrong_choices(wall, [](int x, int) { return x <= 24 ? 0 : 1; }), 0);
}

TEST(ViewChoice, KeepsTheSeamOffAStrongEdge) {
  // The qualities cross between x = 14 and 15, where the edge is.
  for (const bool is_within_sites : {false, true}) {
    SiteWall wall(40, 12);
    const auto colour = [&](int x, int y) {
      return plain(x < 15 || is_within_sites ? 0.7F : 0.2F)(x, y);
    };
    wall.add_photo(0, colour, [](int x, int) { return 50 - x; });
    wall.add_photo(1, colour, [](int x, int) { return 21 + x; });
    wall.for_each([&](int x, int, Site& site) {
      for (SiteView& view : site.views())
        view.contrast = is_within_sites && (x == 14 || x == 15) ? 0.25F : 0;
    });

    choose_views(wall.lattice, wall.sites);

    for (int y = 0; y < 12; ++y) {
      for (const int x : {13, 14, 15})
        EXPECT_EQ(wall.at(x, y).chosen_photo, wall.at(x + 1, y).chosen_photo) << x << " " << y;
      EXPECT_NE(wall.at(0, y).chosen_photo, wall.at(39, y).chosen_photo);
    }
  }
}

TEST(ViewChoice, TakesAnOutvotedViewOnlyWhereThereIsNoOther) {
  SiteWall wall(20, 12);
  wall.add_photo(0, plain(0.5F), [](int x, int) { return x < 18; });
  wall.add_photo(1, plain(0.5F), [](int x, int) { return x < 10 ? 0.01 : 0; });
  for (Site& site : wall.sites) {
    if (!site.views().empty()) site.views()[0].is_outvoted = true;
  }

  EXPECT_EQ(wrong_choices(wall, [](int x, int) { return x < 10 ? 1 : x < 18 ? 0 : -1; }), 0);
}

// Message passing is exact on a chain, so it must match a search of every choice.
TEST(ViewChoice, FindsTheCheapestChoiceAlongOneRow) {
  constexpr int length = 8, photos = 3;
  constexpr double seam_cost = 0.3;  // Between photos that agree.
  std::mt19937 random(1);
  for (int trial = 0; trial < 10; ++trial) {
    SiteWall wall(length, 1);
    for (int photo = 0; photo < photos; ++photo) {
      wall.add_photo(photo, plain(0.5F), [&](int, int) { return 1 + random() % 100; });
    }
    const auto cost_of = [&](const std::function<int(int)>& photo_at) {
      double cost = 0;
      for (int x = 0; x < length; ++x) {
        const auto views = wall.sites[x].views();
        cost += 1 - views[photo_at(x)].quality /
                        std::ranges::max(views, {}, &SiteView::quality).quality;
        if (x > 0 && photo_at(x) != photo_at(x - 1)) cost += seam_cost;
      }
      return cost;
    };
    double least = INFINITY;
    for (int code = 0; code < std::pow(photos, length); ++code) {
      least =
          std::min(least, cost_of([&](int x) { return int(code / std::pow(photos, x)) % photos; }));
    }

    choose_views(wall.lattice, wall.sites);

    EXPECT_NEAR(cost_of([&](int x) { return wall.sites[x].chosen_photo; }), least, 1e-5) << trial;
  }
}

}  // namespace
}  // namespace recto::test
