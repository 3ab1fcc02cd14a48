#include "host/surface/view_vote.hpp"

#include <gmock/gmock.h>

#include "host/surface/view_choice.hpp"
#include "kernels/shared/pixels.hpp"
#include "tests/host/surface/site_wall.hpp"

namespace recto::test {
namespace {

// In steps along x and y.
int steps_from(const Rect& area, int x, int y) {
  return std::max({area.x - x, x - area.right() + 1, 0}) +
         std::max({area.y - y, y - area.bottom() + 1, 0});
}

class Vote : public testing::Test {
 protected:
  // Stone, with something red before it.
  void add_photo(const Rect& red, const std::optional<Eigen::Vector3f>& eye = {}) {
    wall.add_photo(int(geometry.eyes.size()), [&](int x, int y) {
      return !red.empty() && steps_from(red, x, y) == 0 ? Eigen::Array3f(0.7F, 0.1F, 0.1F)
                                                        : Eigen::Array3f(0.5F, 0.5F, 0.4F);
    });
    geometry.eyes.push_back(eye);
  }

  std::vector<FixedObject> vote() {
    geometry.place_of = [&](int site) {
      return SiteGeometry::Place{SiteWall::position_of(wall.places[site]), {0, 0, 1}};
    };
    geometry.colour_beyond = [](int, int, const Eigen::Vector3f&) { return std::nullopt; };
    return outvote_views(wall.lattice, wall.sites, geometry);
  }

  int outvoted_sites() {
    return wall.count([](int, int, const Site& site) {
      return std::ranges::any_of(site.views(), &SiteView::is_outvoted);
    });
  }

  int sites_shown_red() {
    return wall.count([](int, int, const Site& site) {
      return site.view_from(site.chosen_photo)->colour[1] < 0.2F;
    });
  }

  SiteWall wall{48, 40};
  SiteGeometry geometry;
};

TEST_F(Vote, MarksAPasserByAndTwoSitesAroundInThatPhotoAlone) {
  const Rect person{10, 8, 4, 6};
  for (const Rect& red : {Rect(), person, Rect()}) add_photo(red);

  EXPECT_THAT(vote(), testing::IsEmpty());

  wall.for_each([&](int x, int y, const Site& site) {
    for (const SiteView& view : site.views()) {
      EXPECT_EQ(view.is_outvoted, view.photo == 1 && steps_from(person, x, y) <= 2)
          << x << " " << y;
    }
  });
}

TEST_F(Vote, TwoPhotosCanOnlyDispute) {
  for (const Rect& red : {Rect(), Rect{10, 8, 4, 6}}) add_photo(red);

  vote();

  EXPECT_EQ(outvoted_sites(), 0);
  EXPECT_EQ(wall.count([](int, int, const Site& site) { return site.views()[0].is_disputed; }), 24);
}

TEST_F(Vote, ForgivesTheSameThingALittleAside) {
  for (const int x : {10, 12, 10}) add_photo({x, 8, 2, 20});

  vote();

  EXPECT_EQ(outvoted_sites(), 0);
}

TEST_F(Vote, ComparesColoursAfterTheirGains) {
  for (const int photo : {0, 1, 2}) wall.add_photo(photo, plain(photo == 0 ? 0.2F : 0.6F));
  geometry.eyes.resize(3);
  const std::vector<Site> as_photographed = wall.sites;
  vote();
  ASSERT_EQ(outvoted_sites(), wall.lattice.size());

  wall.sites = as_photographed;
  for (Site& site : wall.sites) site.views()[0].gain = 3;
  vote();

  EXPECT_EQ(outvoted_sites(), 0);
}

// From 120 above the wall, a plaque 20 before it is shifted by a fifth of the eye's step.
TEST_F(Vote, ShowsOnceWhatTheRaysOfAllPhotosMeetIn) {
  for (const int side : {-1, 0, 1})
    add_photo({22 - 12 * side, 18, 5, 5}, {{24 + 60.0F * float(side), 20, 120}});

  const std::vector<FixedObject> objects = vote();
  choose_views(wall.lattice, wall.sites);
  show_each_once(objects, wall.lattice, wall.sites);

  ASSERT_FALSE(objects.empty());
  EXPECT_THAT(objects[0].photos, testing::UnorderedElementsAre(0, 1, 2));
  EXPECT_EQ(outvoted_sites(), 0);
  EXPECT_EQ(sites_shown_red(), 25);
}

TEST_F(Vote, RemovesSomeoneWhoMovesAcrossThePhotographersWay) {
  for (const int side : {-1, 0, 1})
    add_photo({22, 18 - 12 * side, 5, 5}, {{24 + 60.0F * float(side), 20, 120}});

  EXPECT_THAT(vote(), testing::IsEmpty());
  choose_views(wall.lattice, wall.sites);

  EXPECT_EQ(sites_shown_red(), 0);
}

}  // namespace
}  // namespace recto::test
