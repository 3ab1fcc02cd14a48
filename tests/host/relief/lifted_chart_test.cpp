#include "host/relief/lifted_chart.hpp"

#include <gtest/gtest.h>

#include "tests/host/relief/drawn_relief.hpp"

namespace recto {
namespace {

TEST(LiftedChart, MovesAWallsTexelsAlongItsNormalAndDropsThoseWithoutAHeight) {
  const Relief relief = drawn_relief(
      drawn_wall(40, 30), [](int column, int row) { return row < 10 ? NAN : 0.02 * column; });
  const auto wall = std::make_shared<Mesh>(
      Mesh{{{499'999, 4e6, 99}, {500'009, 4e6, 99}, {499'999, 4e6, 109}}, {{0, 1, 2}}});
  const Chart chart(lifted_onto(relief, orthographic_chart({{0, wall}}, drawn_wall_image(40, 30))));

  const std::vector<Texel> texels = chart.texels(0, {0, 0, 40, 30});

  ASSERT_EQ(texels.size(), 40 * 20);
  for (const Texel& texel : texels) {
    const Eigen::Vector3d expected(500'000.005 + 0.01 * texel.column, 4e6 - 0.02 * texel.column,
                                   100.295 - 0.01 * texel.row);
    ASSERT_LT((chart.shape().origin + texel.position.cast<double>() - expected).norm(), 1e-5);
  }
}

TEST(LiftedChart, FindsTheHeightsForAnUnrolledImageOfAnotherSize) {
  const Revolution drum({.profile = {{1, 0}, {1, 1}}, .to_rad = 2});
  const Relief relief =
      drawn_relief(ReliefGrid(drum, 200, 100), [](int, int row) { return row < 50 ? 0.3 : -0.1; });
  const Chart chart(
      lifted_onto(relief, unrolled_chart(Unrolling(drum, UnrolledLayout::rectangle), 80, 40, 0)));

  const std::vector<Texel> texels = chart.texels(0, {0, 0, 80, 40});

  ASSERT_EQ(texels.size(), 80 * 40);
  for (const Texel& texel : texels) {
    const Eigen::Vector3d point = chart.shape().origin + texel.position.cast<double>();
    ASSERT_NEAR(point.head<2>().norm(), texel.row < 20 ? 1.3 : 0.9, 1e-5);
  }
}

}  // namespace
}  // namespace recto
