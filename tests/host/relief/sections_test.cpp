#include <gmock/gmock.h>

#include <Eigen/Geometry>

#include "host/relief/relief_sections.hpp"
#include "tests/host/relief/drawn_relief.hpp"

namespace recto {
namespace {

using testing::ElementsAre;

const std::vector<double> no_sections;

std::vector<std::string> layer_names_of(const SectionSheet& sheet) {
  std::vector<std::string> names;
  names.reserve(sheet.layers.size());
  for (const DxfLayer& layer : sheet.layers) names.push_back(layer.name);
  return names;
}

Eigen::AlignedBox3d box_around_lines(std::span<const Polyline> lines) {
  Eigen::AlignedBox3d box;
  for (const Polyline& line : lines) {
    for (const Eigen::Vector3d& point : line) box.extend(point);
  }
  return box;
}

const Polyline& datum_of(const SectionSheet& sheet, int section) {
  return sheet.layers.end()[-2].lines.at(section);
}

// 4 by 3 m, with a cornice of 0.3 m above 102.5 and a half column of radius 0.4 m below it.
Relief wall_with_cornice() {
  return drawn_relief(drawn_wall(400, 300), [](int column, int row) {
    return row < 50 ? 0.3 : std::sqrt(std::max(0.0, 0.16 - std::pow(0.01 * column - 0.995, 2)));
  });
}

TEST(ReliefSections, AVerticalOneShowsACorniceAtItsTrueHeight) {
  const SectionSheet sheet = sections_of(wall_with_cornice(), {no_sections, std::vector{3.0}}, "m");

  ASSERT_THAT(layer_names_of(sheet), ElementsAre("vertical 3 m", "datum", "labels"));
  ASSERT_EQ(sheet.layers[0].lines.size(), 1);
  Polyline line = sheet.layers[0].lines[0];
  std::ranges::sort(line, {}, [](const Eigen::Vector3d& point) { return point.y(); });
  const Polyline expected{{0.3, 100.005, 0}, {0.3, 102.495, 0}, {0, 102.505, 0}, {0, 102.995, 0}};
  ASSERT_EQ(line.size(), expected.size());
  for (std::size_t i = 0; i < line.size(); ++i) EXPECT_LT((line[i] - expected[i]).norm(), 1e-6);
}

TEST(ReliefSections, AHorizontalOneFollowsAColumnAndBreaksAtGlass) {
  Relief relief = wall_with_cornice();
  for (int row = 150; row < 250; ++row) {
    for (int column = 250; column < 300; ++column)
      relief.bases[relief.grid.index(column, row)] = HeightBasis::guessed;
  }
  const SectionSheet sheet = sections_of(relief, {std::vector{101.0, 250.0}, no_sections}, "m");

  EXPECT_THAT(sheet.missed, ElementsAre("horizontal 250 m"));
  const std::vector<Polyline>& lines = sheet.layers[0].lines;
  ASSERT_EQ(lines.size(), 2);
  EXPECT_NEAR(box_around_lines({&lines[0], 1}).max().x(), 2.495, 1e-6);
  EXPECT_NEAR(box_around_lines({&lines[1], 1}).min().x(), 3.005, 1e-6);
  EXPECT_LT(lines[0].size(), 30);
  const Eigen::Vector3d centre(1, datum_of(sheet, 0)[0].y(), 0);
  EXPECT_NEAR(box_around_lines(lines).min().y(), centre.y() - 0.4, drawn_cell / 2);
  for (std::size_t i = 1; i < lines[0].size(); ++i) {
    const Eigen::Vector3d middle = (lines[0][i - 1] + lines[0][i]) / 2 - centre;
    // Half a cell for the simplifying, and half for the column's foot between two cells.
    if (middle.y() < -1e-6) {
      EXPECT_NEAR(middle.norm(), 0.4, drawn_cell);
    }
  }
}

TEST(ReliefSections, ALeaningWallIsCutLevelAndDrawnAsItLeans) {
  const Eigen::Vector3d down = drawn_cell * Eigen::Vector3d(0, -0.5, -std::sqrt(0.75));
  const ReliefGrid grid(ViewGrid{{0, 0, 10}, {drawn_cell, 0, 0}, down, 200, 300});
  const Relief relief = drawn_relief(grid, [](int column, int) { return column < 100 ? 0 : 0.3; });
  const SectionSheet sheet = sections_of(relief, {std::vector{9.0}, std::vector{0.5}}, "m");

  const Eigen::Vector3d upright = box_around_lines(sheet.layers[0].lines).sizes();
  EXPECT_NEAR(upright.x() / upright.y(), std::tan(std::numbers::pi / 6), 1e-6);
  // A level cut through a slab that leans by 30 degrees is longer than the slab is thick.
  EXPECT_NEAR(box_around_lines(sheet.layers[1].lines).sizes().y(), 0.3 / std::sqrt(0.75), 1e-6);
}

TEST(ReliefSections, ATowerGivesAClosedRingAndItsProfile) {
  const Revolution tower({.axis = {.origin = {20, 30, 5}}, .profile = {{1, 0}, {1, 2}}});
  const Relief relief =
      drawn_relief(ReliefGrid(tower, 628, 200), [](int, int row) { return row < 50 ? 0.25 : 0; });
  const SectionSheet sheet = sections_of(relief, {std::vector{6.8}, std::vector{90.0}}, "m");

  ASSERT_THAT(layer_names_of(sheet),
              ElementsAre("vertical 90 deg", "horizontal 6.8 m", "datum", "labels"));
  const Eigen::AlignedBox3d profile = box_around_lines(sheet.layers[0].lines);
  EXPECT_LT((profile.min() - Eigen::Vector3d(1, 5.005, 0)).norm(), 1e-4);
  EXPECT_LT((profile.max() - Eigen::Vector3d(1.25, 6.995, 0)).norm(), 1e-4);
  ASSERT_EQ(sheet.layers[1].lines.size(), 1);
  const Polyline& ring = sheet.layers[1].lines[0];
  EXPECT_EQ(ring.front(), ring.back());
  for (const Eigen::Vector3d& point : ring)
    EXPECT_NEAR((point - datum_of(sheet, 1)[2]).norm(), 1.25, 1e-4);
}

TEST(ReliefSections, TheUsualOnesAreAtRoundPlacesAndDoNotOverlap) {
  const SectionSheet sheet = sections_of(wall_with_cornice(), {}, "m");

  ASSERT_EQ(sheet.layers.size(), 7 + 5 + 2);
  EXPECT_EQ(sheet.layers[0].name, "vertical 0.5 m");
  EXPECT_EQ(sheet.layers[7].name, "horizontal 102.5 m");
  EXPECT_EQ(sheet.layers.back().labels.size(), 12);
  for (int one = 0; one < 12; ++one) {
    for (int other = 0; other < one; ++other) {
      EXPECT_FALSE(box_around_lines(sheet.layers[one].lines)
                       .intersects(box_around_lines(sheet.layers[other].lines)));
    }
  }
  EXPECT_EQ(sections_of(Relief(drawn_wall(30, 20)), {}, "m").layers.size(), 2);
}

}  // namespace
}  // namespace recto
