// An elevation of a flat wall whose mesh has a fault about x = 3 and z = 1.5.
#include "tests/pipeline/models/wall_site.hpp"

namespace recto::test {
namespace {

class SmallHolesOfAView : public WallSite {
 protected:
  // Both stand to the left, so neither looks into a pit.
  SmallHolesOfAView() {
    take(shot_from("a.png", {-0.5, -5, 1.5}), {wall()});
    take(shot_from("b.png", {0.5, -5.5, 1.4}), {wall()});
  }

  static Box square(double half) { return {3 - half, 3 + half, 1.5 - half, 1.5 + half}; }

  // The square is left open, or holds a pointed pit of some depth.
  testing::AssertionResult view_succeeds(const Box& gap, std::optional<double> depth) {
    std::vector<Panel> faces{upright({0, gap.left, 0, 3}, 0), upright({gap.right, 6, 0, 3}, 0),
                             upright({gap.left, gap.right, 0, gap.low}, 0),
                             upright({gap.left, gap.right, gap.high, 3}, 0)};
    const std::vector<Eigen::Vector3d> rim = upright(gap, 0).corners();
    for (int i = 0; depth && i < 4; ++i)
      faces.emplace_back(std::vector{rim[i], rim[(i + 1) % 4], {3, *depth, 1.5}}, stone);
    folder.write("wall.obj", obj_text(faces, Eigen::Vector3d::Zero()));
    return succeeds(std::string(cameras) + control +
                    "[[surface]]\nkind = 'mesh'\nmesh = 'wall.obj'\npixel_size = 0.01\n" +
                    elevation);
  }
};

TEST_F(SmallHolesOfAView, APitThatTheWallLacksShowsTheWallInItsPlace) {
  ASSERT_TRUE(view_succeeds(square(0.07), 0.3));

  EXPECT_EQ(areas_in("view", square(0.5)).blank, 0);
  // Its left face is turned away from both photos. The wall's grain has an amplitude of 15.
  const Placed view = placed("view");
  for (const double x : {2.945, 2.955, 2.965, 2.975}) {
    const auto [column, row] = view.pixel_of({x, 0, 1.505});
    const Eigen::Vector3d at = view.point_at(column, row);
    EXPECT_NEAR(view.colour(column, row)[1], stone(at.x() + 2, at.z())[1], 3) << x;
  }
}

TEST_F(SmallHolesOfAView, AnOpeningOfThatSizeStaysTransparent) {
  ASSERT_TRUE(view_succeeds(square(0.07), std::nullopt));

  EXPECT_NEAR(areas_in("view", square(0.5)).blank, 0.14 * 0.14, 0.003);  // A pixel along two sides.
}

TEST_F(SmallHolesOfAView, ALargePartThatNoPhotoSeesStaysTransparent) {
  ASSERT_TRUE(view_succeeds(square(0.5), 2));

  EXPECT_NEAR(areas_in("view", {2.55, 2.85, 1.35, 1.65}).blank, 0.3 * 0.3, 1e-9);
}

}  // namespace
}  // namespace recto::test
