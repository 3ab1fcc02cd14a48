// Planes beside a mesh of the same object, and pictures with gaps.
#include "host/io/mesh/mesh_file.hpp"
#include "tests/pipeline/models/wall_site.hpp"

namespace recto::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Two piers and a lintel at y = 0, with a blue wall 3 m behind the doorway.
class Gateway : public WallSite {
 protected:
  void photograph() {
    std::vector<Panel> panels{upright({0, 2, 0, 3}, 0), upright({4, 6, 0, 3}, 0),
                              upright({2, 4, 2.2, 3}, 0)};
    folder.write("gate.obj", obj_text(panels, Eigen::Vector3d::Zero()));
    panels.push_back(upright({-9, 15, -2, 6}, 3, blue));
    take(shot_from("1.png", {2, -8, 1.6}), panels);
    take(shot_from("2.png", {4, -8, 1.6}), panels);
  }

  const std::string gate = std::string(cameras) + control +
                           "[[surface]]\nname = 'gate'\nkind = 'mesh'\nmesh = 'gate.obj'\n"
                           "pixel_size = 0.02\n";
  const std::string front = "[[surface]]\ngroup = 'front'\nmosaic = true\npixel_size = 0.02\n";
  static constexpr Box doorway{2.1, 3.9, 0.3, 2.1};
};

TEST_F(Gateway, APlaneAcrossItsDoorwayYieldsToTheMeshUnlessItIsListed) {
  add_points("front", {0.3, 1.7, 4.3, 5.7}, {0.2, 1.5, 2.8}, -0.02);
  photograph();
  ASSERT_TRUE(succeeds(gate + front + elevation +
                       "[[view]]\nname = 'listed'\ndirection = [0, 1, 0]\nsurfaces = 'front'\n"
                       "[[scene]]\nname = 'all'\nformats = 'obj'"));
  EXPECT_EQ(areas_in("view", doorway).blue, 0);
  EXPECT_NEAR(areas_in("view", doorway).blank, 1.8 * 1.8, 0.1);
  EXPECT_EQ(areas_in("view", {0.1, 1.9, 0.1, 2.9}).blank, 0);
  EXPECT_NEAR(areas_in("listed", doorway).blue, 1.8 * 1.8, 0.1);
  EXPECT_NEAR(read_mesh(out("all.obj")).mesh.area(), 2 * 2 * 3 + 2 * 0.8, 1e-3);
}

// Its points lie on two piers, and its hull stands before the wall between them.
TEST_F(WallSite, APlaneThatMarksAreSeenThroughHidesNothingOfTheMesh) {
  add_points("piers", {0.5, 0.8, 5, 5.3}, {0.1, 3}, -1);
  const std::vector<Panel> panels{upright(whole, 0), upright({0.5, 0.8, 0, 3}, -1, red),
                                  upright({5, 5.3, 0, 3}, -1, red)};
  folder.write("site.obj", obj_text(panels, Eigen::Vector3d::Zero()));
  take(shot_from("1.png", {3, -7, 1.6}), panels);
  ASSERT_TRUE(succeeds(std::string(cameras) + control + "[[surface]]\ngroup = 'piers'\n" +
                       "[[surface]]\nkind = 'mesh'\nmesh = 'site.obj'\n" + elevation));
  EXPECT_EQ(areas_in("view", {1, 5, 0.3, 2.7}).blank, 0);
  EXPECT_EQ(item("view")["surfaces"], Json::array({"mesh"}));
}

TEST_F(WallSite, AWallKeepsItsPlaceBesideTheMeshOfAPlaque) {
  const std::array plaque{upright({2.5, 3.5, 1, 2}, -0.01, red)};
  folder.write("plaque.obj", obj_text(plaque, Eigen::Vector3d::Zero()));
  take(shot_from("1.png", {3, -7, 1.6}), {wall(), plaque[0]});
  ASSERT_TRUE(succeeds(std::string(cameras) + control + mosaic +
                       "[[surface]]\nkind = 'mesh'\nmesh = 'plaque.obj'\n" + elevation));
  EXPECT_EQ(item("view")["surfaces"], Json::array({"wall", "mesh"}));
  EXPECT_EQ(areas_in("view", {0.3, 5.7, 0.3, 2.7}).blank, 0);
}

TEST_F(WallSite, APictureWithGapsSaysWhy) {
  take(shot_from("1.png", {3, -7, 1.5}), {wall()});
  const auto warnings_with = [&](const Box& wall, const std::string& more) {
    folder.write("wall.obj", obj_text(std::array{upright(wall, 0)}, Eigen::Vector3d::Zero()));
    EXPECT_TRUE(succeeds(std::string(cameras) + "[[surface]]\nkind = 'mesh'\nmesh = 'wall.obj'\n" +
                         "pixel_size = 0.05\n" + more + elevation + "surfaces = 'mesh'"));
    return item("view")["warnings"].dump();
  };
  EXPECT_THAT(warnings_with(whole, ""), Not(HasSubstr("no texture")));
  EXPECT_THAT(warnings_with({0, 60, 0, 3}, ""), HasSubstr("is in none of the photos"));
  EXPECT_THAT(item("mesh")["warnings"].dump(), HasSubstr("is in none of the photos"));

  // Halfway to the camera, so its shadow is 3 m wide and covers half of the wall.
  folder.write("screen.obj",
               obj_text(std::array{upright({2.25, 3.75, 0, 3}, -3.5)}, Eigen::Vector3d::Zero()));
  EXPECT_THAT(warnings_with(whole,
                            "[[surface]]\nname = 'screen'\nkind = 'mesh'\nmesh = 'screen.obj'\n"
                            "textured = false\n"),
              testing::ContainsRegex("(49|50|51|52)% is hidden from the photos"));
}

TEST_F(WallSite, AnEmptyListOfSurfacesImpliesNoPlane) {
  take(shot_from("1.png", {3, -7, 1.5}), {wall()});
  const std::string job = std::string("surface = []\n") + cameras + control;
  EXPECT_THAT(run(job).messages, HasSubstr("nothing to do"));
  EXPECT_THAT(run(job + elevation).messages, HasSubstr("has a view, but no surface"));
}

}  // namespace
}  // namespace recto::test
