#include "host/surface/atlas.hpp"

#include <gtest/gtest.h>

#include <Eigen/Geometry>

#include "host/geometry/polygon.hpp"
#include "host/io/mesh/mesh_file.hpp"
#include "host/surface/polygon_faces.hpp"
#include "tests/host/surface/sheet_mesh.hpp"
#include "tests/support/folders.hpp"

namespace recto {
namespace {

using test::sheet;

// By brute force: no texel is in two faces or two charts, and no face is in the padding.
void expect_sound(const Atlas& atlas, const Mesh& mesh, const AtlasOptions& options) {
  EXPECT_NEAR(atlas.mesh.area(), mesh.area(), 1e-6 * mesh.area());
  std::vector<Eigen::ArrayXXi> faces_at, charts_at;
  for (const AtlasPage& page : atlas.pages) {
    ASSERT_LE(std::max(page.width, page.height), options.page_side_px);
    charts_at.push_back(faces_at.emplace_back(Eigen::ArrayXXi::Zero(page.width, page.height)));
  }
  for (const AtlasChart& chart : atlas.charts) {
    const Rect& area = chart.area;
    const AtlasPage& page = atlas.pages[chart.page];
    ASSERT_TRUE(area.right() <= page.width && area.bottom() <= page.height);
    charts_at[chart.page].block(area.x, area.y, area.width, area.height) += 1;
    for (int face = chart.first_face; face < chart.first_face + chart.face_count; ++face) {
      ASSERT_GT(atlas.mesh.area_normal(face).normalized().dot(chart.normal), 0.44);
      std::array<Eigen::Vector2d, 3> corners;
      Eigen::AlignedBox2d box;
      for (int k = 0; k < 3; ++k) {
        box.extend(corners[k] = chart.texel_of(atlas.mesh.corner(face, k)));
        ASSERT_NEAR(atlas.texture_of(face).corners[k].y() * page.height - 0.5, corners[k].y(),
                    0.01);
      }
      ASSERT_GE((box.min() - Eigen::Vector2d(area.x, area.y)).minCoeff(), options.padding_px - 0.5);
      ASSERT_GE((Eigen::Vector2d(area.right(), area.bottom()) - box.max()).minCoeff(),
                options.padding_px + 0.5);
      for (int y = int(box.min().y()); y <= box.max().y(); ++y) {
        for (int x = int(box.min().x()); x <= box.max().x(); ++x) {
          faces_at[chart.page](x, y) += polygon_contains(corners, {x + 0.0013, y + 0.0007}) ? 1 : 0;
        }
      }
    }
  }
  for (std::size_t page = 0; page < atlas.pages.size(); ++page) {
    EXPECT_EQ(charts_at[page].maxCoeff(), 1);
    EXPECT_EQ(faces_at[page].maxCoeff(), 1);
  }
}

Atlas checked_atlas(const Mesh& mesh, const AtlasOptions& options) {
  Atlas atlas = lay_out_atlas(mesh, options);
  expect_sound(atlas, mesh, options);
  return atlas;
}

TEST(Atlas, AWallIsOneChartOfOneSizeHoweverFinelyItIsMeshed) {
  for (const int cells : {1, 60}) {
    const Mesh wall = sheet(
        cells, cells, [](double u, double v) { return Eigen::Vector3d(2.4 * u, 3.2 * u, 2 * v); });
    const Atlas atlas = checked_atlas(wall, {});
    ASSERT_EQ(atlas.charts.size(), 1);
    EXPECT_NEAR(atlas.charts[0].area.width, 408, 1);
    EXPECT_EQ(atlas.pages[0].width * atlas.pages[0].height, 512 * 256);
  }
}

TEST(Atlas, CutsFacesThatAreLargerThanAPage) {
  const Mesh wall =
      sheet(1, 1, [](double u, double v) { return Eigen::Vector3d(9 * u, 0, 5 * v); });
  EXPECT_GE(checked_atlas(wall, {.page_side_px = 256}).pages.size(), 7);
}

TEST(Atlas, AGentleSpiralRampDoesNotOverlapItself) {
  const Mesh ramp = sheet(300, 4, [](double u, double v) {
    return Eigen::Vector3d((1 + v) * std::cos(19 * u), (1 + v) * std::sin(19 * u), u);
  });
  EXPECT_LT(checked_atlas(ramp, {.page_side_px = 1024}).charts.size(), 12);
}

TEST(Atlas, LaysOutARoughRealMesh) {
  const auto file = test::shared_path("data/photos/cyprus-arch/mesh.ply");
  SKIP_WITHOUT(file);
  const Mesh mesh = read_mesh(file).mesh;
  const Atlas atlas = checked_atlas(mesh, {.texel_size = 0.005, .page_side_px = 1024});
  EXPECT_LT(atlas.charts.size(), mesh.faces.size() / 5);
}

TEST(RepairMesh, DropsWhatHasNoAreaAndWindsEachSheetAlike) {
  Mesh mesh = sheet(4, 4, [](double u, double v) { return Eigen::Vector3d(u, v, 0); });
  std::swap(mesh.faces[0][0], mesh.faces[0][1]);
  mesh.vertices.emplace_back(mesh.vertices[12] + Eigen::Vector3d::UnitZ());
  const Face repeated = mesh.faces[9], fin{12, 13, 25};
  mesh.faces.insert(mesh.faces.end(), {{0, 1, 2}, {3, 3, 9}, repeated, fin});

  const MeshRepairs repairs = repair_mesh(mesh);

  EXPECT_EQ(repairs.degenerate_faces, 2);
  EXPECT_EQ(repairs.repeated_faces, 1);
  EXPECT_EQ(repairs.flipped_faces, 1);
  for (int face = 0; face < 32; ++face) EXPECT_GT(mesh.area_normal(face).z(), 0);
  expect_sound(lay_out_atlas(mesh, {}), mesh, {});
}

TEST(FaceNeighbours, PairsEveryInnerEdgeOfAMeshThatSeveralThreadsShare) {
  constexpr int cells = 200;
  const Mesh mesh =
      sheet(cells, cells, [](double u, double v) { return Eigen::Vector3d(u, v, 0); });

  const std::vector<std::array<int, 3>> neighbours = face_neighbours(mesh);

  for (int cell = 0; cell < cells * cells; ++cell) {
    const int face = 2 * cell, x = cell % cells, y = cell / cells;
    ASSERT_EQ(neighbours[face], (std::array{y > 0 ? face - 2 * cells + 1 : -1,
                                            x + 1 < cells ? face + 3 : -1, face + 1}));
  }
  const std::vector<Polyline> rim = open_edges(mesh);
  ASSERT_EQ(rim.size(), 1);
  EXPECT_EQ(rim[0].size(), 4 * cells + 1);
}

TEST(AddPolygon, CoversAConcaveWallWithRowsOfWindowsExactlyOnce) {
  Mesh mesh;
  const auto ring = [&](std::initializer_list<std::array<double, 2>> corners) {
    std::vector<int> indices;
    for (const auto& [x, z] : corners) {
      indices.push_back(static_cast<int>(mesh.vertices.size()));
      mesh.vertices.emplace_back(x, 7, z);
    }
    return indices;
  };
  const std::vector<int> wall = ring({{0, 0}, {5, 0}, {10, 0}, {10, 9}, {5, 6}, {0, 9}});
  std::vector<std::vector<int>> windows;
  for (const double z : {1, 3}) {
    for (const double x : {1, 3, 5, 7})
      windows.push_back(ring({{x, z}, {x + 1, z}, {x + 1, z + 1}, {x, z + 1}}));
  }
  add_polygon(mesh, wall, windows);
  EXPECT_NEAR(mesh.area(), 75 - 8, 1e-9);
  for (std::size_t face = 0; face < mesh.faces.size(); ++face)
    EXPECT_LE(mesh.area_normal(face).y(), 0);
}

}  // namespace
}  // namespace recto
