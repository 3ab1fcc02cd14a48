#include "tests/pipeline/photos/marked_site.hpp"

namespace recto::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Eigen::Vector2d swapped(double x, double y) { return {y, x}; }
Eigen::Vector2d from_bottom(double x, double y) { return {x, 599 - y}; }
Eigen::Vector2d half_turned(double x, double y) { return {899 - x, 599 - y}; }
Eigen::Vector3d north_first(double x, double y, double z) { return {y, x, z}; }
Eigen::Vector3d z_down(double x, double y, double z) { return {y, x, -z}; }

class Attitudes : public MarkedSite {
 protected:
  // All its marks are left of x = 600, so they stay inside the photo with x and y swapped.
  void mark_wall(const std::string& photo) {
    add_points("P", {0, 1.5, 3}, {0, 1.5, 3});
    shoot(photo, {{1.5, -6, 1.6}, {2.5, 0, 1.5}});
  }

  void mark_level_plane(double z) {
    for (const double y : {0, 1, 2}) add_points(fmt::format("P{}-", y), {0, 1, 2}, {z}, y);
    shoot("a.tif", {{1, -4, 1.6}, {1.5, 1, z}});
  }

  // Two walls that meet in a corner, as a mesh and as two planes.
  void mark_corner(const std::string& photo) {
    add_points("P", {0.5, 1.5, 3}, {0, 1.5, 3});
    for (const double y : {-1, -2}) add_points(fmt::format("Q{}", y), {0}, {0, 1.5, 3}, y);
    shoot(photo, {{5, -6, 1.6}, {2, 0, 1.5}});
  }
  std::string mesh() const {
    std::string text;
    // A tenth wider than the marks, so that every ray meets it.
    for (const auto& [id, opposite] : {std::pair{"P1", "P9"},
                                       {"P3", "P7"},
                                       {"P9", "P1"},
                                       {"P7", "P3"},
                                       {"Q-21", "Q-13"},
                                       {"Q-11", "Q-23"},
                                       {"Q-13", "Q-21"},
                                       {"Q-23", "Q-11"}}) {
      const Eigen::Vector3d corner = 1.1 * points.at(id) - 0.1 * points.at(opposite);
      text += fmt::format("v {} {} {}\n", corner[0], corner[1], corner[2]);
    }
    folder.write("corner.obj", text + "f 1 2 3 4\nf 5 6 7 8\n");
    return "[[surface]]\nkind = 'mesh'\nmesh = 'corner.obj'\n";
  }
  std::string planes() const {
    std::string text = "group,id\n";
    for (const auto& [id, point] : points)
      text += fmt::format("{},{}\n", id[0] == 'P' ? "front" : "side", id);
    folder.write("groups.csv", text);
    return "[control]\ngroups = 'groups.csv'\n";
  }
};

TEST_F(Attitudes, ALoneWallOnItsSideOrItsHeadWarns) {
  mark_wall("a.tif");
  EXPECT_EQ(said(), "");
  change_marks("a.tif", swapped);
  EXPECT_THAT(said(), AllOf(HasSubstr("on its side"), HasSubstr("x and y are swapped")));
  mark_wall("a.tif");
  change_marks("a.tif", from_bottom);
  EXPECT_THAT(said("[[surface]]\nmosaic = true"), HasSubstr("y from the bottom"));
}

TEST_F(Attitudes, AnotherPhotoTellsMirroredMarksFromATurnedPhoto) {
  mark_wall("a.tif");
  mark_wall("b.tif");
  change_marks("a.tif", half_turned);
  EXPECT_EQ(said(), "");
  mark_wall("a.tif");
  change_marks("a.tif", from_bottom);
  EXPECT_THAT(item().failure.value_or(""), HasSubstr("y from the bottom"));
  EXPECT_FALSE(plan().items[1].failure);
}

TEST_F(Attitudes, ASurveyWithYUpIsNamedAndMendedByUp) {
  mark_wall("a.tif");
  change_points([](double x, double y, double z) { return Eigen::Vector3d(y, z, x); });
  EXPECT_THAT(said(), HasSubstr("up = [0, 1, 0]"));
  EXPECT_EQ(said("up = [0, 1, 0]"), "");
}

TEST_F(Attitudes, FloorsAndCeilingsAreQuietUnlessTheCameraIsUnderground) {
  mark_level_plane(4);
  EXPECT_EQ(said(), "");
  mark_level_plane(0);
  EXPECT_EQ(said(), "");
  change_points(north_first);
  EXPECT_THAT(said(), HasSubstr("underground"));
}

TEST_F(Attitudes, InSpaceMirroredMarksFailWithTheirCause) {
  mark_corner("a.tif");
  mark_corner("b.tif");
  EXPECT_EQ(said(mesh()), "");
  change_marks("a.tif", swapped);
  EXPECT_THAT(item(mesh()).failure.value_or(""), HasSubstr("x and y swapped"));
  mark_corner("a.tif");
  change_marks("a.tif", from_bottom);
  EXPECT_THAT(item(mesh()).failure.value_or(""),
              AllOf(HasSubstr("y from the bottom"), Not(HasSubstr("survey"))));
  mark_corner("a.tif");
  change_marks("a.tif", half_turned);
  EXPECT_EQ(said(mesh()), "");
}

TEST_F(Attitudes, InSpaceHeightsThatCountDownwardsAreNamed) {
  mark_corner("a.tif");
  change_points(z_down);
  EXPECT_THAT(said(mesh()), HasSubstr("up = [0, 0, -1]"));
  EXPECT_EQ(said("up = [0, 0, -1]\n" + mesh()), "");
}

TEST_F(Attitudes, MarksOnTwoWallsRevealALeftHandedSurvey) {
  mark_corner("a.tif");
  EXPECT_EQ(said(planes()), "");
  change_points(north_first);
  EXPECT_THAT(said(planes()), HasSubstr("left-handed"));
  EXPECT_THAT(item(mesh()).failure.value_or(""), HasSubstr("left-handed"));
}

}  // namespace
}  // namespace recto::test
