#include "host/surface/chart.hpp"

#include <gtest/gtest.h>

#include <set>

#include "host/surface/chart_shapes.hpp"
#include "tests/host/surface/sheet_mesh.hpp"

namespace recto {
namespace {

// Pixel (column, row) looks at the point (column, row, z).
ViewGrid unit_grid() { return {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, 400, 300}; }

// It covers the columns from 271 to 370 and the rows from 21 to 70.
ChartShape fine_rectangle() {
  const auto point = [](double u, double v) {
    return Eigen::Vector3d(270.5 + 100 * u, 20.5 + 50 * v, 7);
  };
  return orthographic_chart({{0, std::make_shared<Mesh>(test::sheet(130, 70, point, {0, 0, 0}))}},
                            unit_grid());
}

constexpr Rect second_tile{256, 0, 144, 256};

TEST(Chart, TakesOneTexelFromTheMiddleOfEachSquareOfItsStride) {
  const Chart chart(fine_rectangle());
  for (const int stride : {1, 3, 4, 7}) {
    const std::vector<Texel> texels = chart.texels(0, second_tile, stride);

    std::size_t count = 0;
    for (int row = 21; row <= 70; ++row) {
      for (int column = 271; column <= 370; ++column) {
        if (row % stride != stride / 2 || column % stride != stride / 2) continue;
        const Texel& texel = texels.at(count++);
        ASSERT_EQ(std::pair(texel.column, texel.row), std::pair(column, row));
        const Eigen::Vector3d position = chart.shape().origin + texel.position.cast<double>();
        ASSERT_LT((position - Eigen::Vector3d(column, row, 7)).norm(), 1e-4);
      }
    }
    EXPECT_EQ(texels.size(), count);
  }
}

TEST(Chart, PaddingRepeatsTheNearestPointOfTheOutline) {
  ChartShape shape = fine_rectangle();
  shape.padding_px = 4;

  const std::vector<Texel> texels = Chart(shape).texels(0, second_tile);

  std::size_t count = 0;
  for (int row = 0; row < 100; ++row) {
    for (int column = 256; column < 400; ++column) {
      const Eigen::Vector3d nearest(std::clamp<double>(column, 270.5, 370.5),
                                    std::clamp<double>(row, 20.5, 70.5), 7);
      if ((nearest - Eigen::Vector3d(column, row, 7)).norm() > 4) continue;
      ASSERT_LT((shape.origin + texels.at(count++).position.cast<double>() - nearest).norm(), 1e-4);
    }
  }
  EXPECT_EQ(texels.size(), count);
}

TEST(Chart, FacesThatHangTogetherAreOneSheetInWhateverOrderTheyCome) {
  Mesh mesh = test::sheet(9, 9, [](double u, double v) { return Eigen::Vector3d(u, v, 0); });
  // A gap along the fifth column of cells.
  std::erase_if(mesh.faces, [](const Face& face) { return face[0] % 10 == 4; });
  std::ranges::sort(mesh.faces, {},
                    [](const Face& face) { return (face[1] * 37 + face[2]) % 101; });

  const ChartShape shape = view_chart({{0, std::make_shared<Mesh>(mesh)}}, unit_grid());

  std::set<std::pair<bool, int>> sheets_by_side;
  for (std::size_t face = 0; face < mesh.faces.size(); ++face)
    sheets_by_side.emplace(mesh.faces[face][0] % 10 < 4, shape.face(face).sheet);
  EXPECT_EQ(shape.sheet_count, 2 * 2);
  ASSERT_EQ(sheets_by_side.size(), 2);
  EXPECT_NE(sheets_by_side.begin()->second, sheets_by_side.rbegin()->second);
}

}  // namespace
}  // namespace recto
