#include <gtest/gtest.h>

#include <Eigen/Geometry>
#include <random>

#include "host/relief/relief_mesh.hpp"
#include "tests/host/relief/drawn_relief.hpp"

namespace recto {
namespace {

constexpr double mesh_tolerance = 1.5 * drawn_cell;
constexpr std::size_t any_faces = 10'000'000;

// By minimising over the face's two parameters, and then along its sides.
double distance_to_mesh_face(const Mesh& mesh, std::size_t face, const Eigen::Vector3d& point) {
  Eigen::Matrix<double, 3, 2> sides;
  sides << mesh.corner(face, 1) - mesh.corner(face, 0), mesh.corner(face, 2) - mesh.corner(face, 0);
  const Eigen::Vector3d offset = point - mesh.corner(face, 0);
  const Eigen::Vector2d at = (sides.transpose() * sides).inverse() * (sides.transpose() * offset);
  if (at.minCoeff() >= 0 && at.sum() <= 1) return (sides * at - offset).norm();
  double nearest = INFINITY;
  for (int k = 0; k < 3; ++k) {
    const Eigen::Vector3d from = mesh.corner(face, k) - point;
    const Eigen::Vector3d along = mesh.corner(face, (k + 1) % 3) - mesh.corner(face, k);
    const double share = std::clamp(-from.dot(along) / along.squaredNorm(), 0.0, 1.0);
    nearest = std::min(nearest, (from + share * along).norm());
  }
  return nearest;
}

// Each face is tried on all cells within `reach` cells of its box in the image.
double furthest_cell_from(const ReliefMesh& result, const Relief& relief, int reach = 4) {
  const ReliefGrid& grid = relief.grid;
  std::vector<double> nearest(grid.size(), INFINITY);
  for (std::size_t face = 0; face < result.mesh.faces.size(); ++face) {
    Eigen::AlignedBox2f box;
    for (const int vertex : result.mesh.faces[face]) box.extend(result.places[vertex]);
    const Eigen::Array2f size(grid.width(), grid.height());
    const Eigen::Array2i low = (box.min().array() * size).cast<int>() - reach;
    const Eigen::Array2i high = (box.max().array() * size).cast<int>() + reach;
    for (int row = std::max(low.y(), 0); row <= std::min(high.y(), grid.height() - 1); ++row) {
      for (int x = low.x(); x <= high.x(); ++x) {
        const int column = (x + 8 * grid.width()) % grid.width();
        const std::size_t cell = grid.index(column, row);
        if (std::isnan(relief.heights[cell])) continue;
        const Eigen::Vector3d point = grid.point_at(column, row, relief.heights[cell]);
        nearest[cell] = std::min(nearest[cell], distance_to_mesh_face(result.mesh, face, point));
      }
    }
  }
  double furthest = 0;
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    if (!std::isnan(relief.heights[cell])) furthest = std::max(furthest, nearest[cell]);
  }
  return furthest;
}

// Of points all over the mesh, those that lie beyond the heights within three cells of them.
int points_adrift_in(const ReliefMesh& result, const Relief& relief) {
  const ReliefGrid& grid = relief.grid;
  std::mt19937 random(5);
  std::uniform_real_distribution<double> share;
  int adrift = 0;
  for (std::size_t face = 0; face < result.mesh.faces.size(); ++face) {
    const double cells = result.mesh.area_normal(face).norm() / (drawn_cell * drawn_cell);
    for (int i = 0; i < 4 + int(cells / 4); ++i) {
      const double a = std::sqrt(share(random)), b = share(random);
      const Eigen::Vector3d first = result.mesh.corner(face, 0);
      const Eigen::Vector3d at = grid.locate(first + a * b * (result.mesh.corner(face, 1) - first) +
                                             a * (1 - b) * (result.mesh.corner(face, 2) - first));
      double lowest = INFINITY, highest = -INFINITY;
      for (int k = 0; k < 49; ++k) {
        const int row = std::clamp(int(std::lround(at.y())) + k / 7 - 3, 0, grid.height() - 1);
        const int column = (int(std::lround(at.x())) + k % 7 - 3 + grid.width()) % grid.width();
        lowest = std::fmin(lowest, relief.heights[grid.index(column, row)]);
        highest = std::fmax(highest, relief.heights[grid.index(column, row)]);
      }
      adrift += at.z() < lowest - result.tolerance || at.z() > highest + result.tolerance ? 1 : 0;
    }
  }
  return adrift;
}

// A crack or a T-junction would add to it.
double length_of_open_edges(Mesh mesh) {
  repair_mesh(mesh);
  double length = 0;
  for (const Polyline& line : open_edges(mesh)) {
    for (std::size_t i = 1; i < line.size(); ++i) length += (line[i] - line[i - 1]).norm();
  }
  return length;
}

// A round niche, a slanting band and a half column.
double carved_height(int column, int row) {
  if (std::hypot(column - 250, row - 150) < 70) return -0.6;
  if (std::abs(row - 0.3 * column - 20) < 9) return 0.25;
  return drawn_cell * std::sqrt(std::max(0.0, 900 - std::pow(column - 90, 2)));
}

TEST(ReliefMesh, AFlatWallTakesTwoFacesATile) {
  const Relief relief =
      drawn_relief(drawn_wall(600, 300), [](int column, int row) { return 1e-3 * (column - row); });
  const ReliefMesh result = mesh_of(relief, mesh_tolerance, any_faces);

  EXPECT_EQ(result.mesh.faces.size(), 12);
  for (std::size_t face = 0; face < result.mesh.faces.size(); ++face)
    EXPECT_GT(result.mesh.area_normal(face).dot(relief.grid.base_at(0, 0).normal), 0);
  for (std::size_t i = 0; i < result.places.size(); ++i) {
    const Eigen::Vector3d at = relief.grid.locate(result.mesh.vertices[i]);
    EXPECT_NEAR(result.places[i].x() * 600, at.x() + 0.5, 1e-3);
    EXPECT_NEAR(result.places[i].y() * 300, at.y() + 0.5, 1e-3);
  }
}

TEST(ReliefMesh, KeepsStepsWithinTheToleranceInFewFacesWithoutCracks) {
  const Relief relief = drawn_relief(drawn_wall(400, 300), [](int column, int row) {
    return std::min({column, row, 399 - column, 299 - row}) < 5 ? 0 : carved_height(column, row);
  });
  const ReliefMesh result = mesh_of(relief, mesh_tolerance, any_faces);

  EXPECT_EQ(result.tolerance, mesh_tolerance);
  EXPECT_LE(furthest_cell_from(result, relief), mesh_tolerance + 1e-8);
  EXPECT_EQ(points_adrift_in(result, relief), 0);
  EXPECT_LT(result.mesh.faces.size(), relief.grid.size() / 60);
  EXPECT_NEAR(length_of_open_edges(result.mesh), 2 * (399 + 299) * drawn_cell, 1e-6);
}

TEST(ReliefMesh, LeavesSkyAndHolesOpenAndReachesLoneCells) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.5 * drawn_cell);
  const Relief relief = drawn_relief(drawn_wall(400, 300), [&](int column, int row) -> double {
    const bool is_sky = row < 0.4 * std::abs(column - 200) && column != 30;
    const bool is_window = std::abs(column - 330) < 25 && std::abs(row - 220) < 40;
    if (random() % 300 == 0) return random() % 2 == 0 ? NAN : 40 * noise(random);
    return is_sky || is_window ? NAN : carved_height(column, row) + noise(random);
  });
  const ReliefMesh result = mesh_of(relief, mesh_tolerance, any_faces);

  EXPECT_LE(furthest_cell_from(result, relief), mesh_tolerance + 1e-8);
  EXPECT_EQ(points_adrift_in(result, relief), 0);
}

TEST(ReliefMesh, StatesALargerToleranceThatHoldsWhenFacesRunOut) {
  std::mt19937 random(2);
  std::normal_distribution<double> noise(0, drawn_cell);
  const Relief relief = drawn_relief(drawn_wall(300, 200), [&](int column, int row) {
    return carved_height(column, row) + noise(random);
  });
  const ReliefMesh result = mesh_of(relief, mesh_tolerance, 3000);

  EXPECT_LE(result.mesh.faces.size(), 3000);
  EXPECT_GT(result.mesh.faces.size(), 500);
  EXPECT_GT(result.tolerance, mesh_tolerance);
  EXPECT_LE(furthest_cell_from(result, relief, 8), result.tolerance + 1e-8);
}

TEST(ReliefMesh, FollowsATowerAndClosesRoundIt) {
  for (const bool inside : {false, true}) {
    const Revolution tower({.profile = {{1, 0}, {1, 1}, {0.6, 1.6}}, .inside = inside});
    const Relief relief = drawn_relief(ReliefGrid(tower, 628, 172), [](int column, int row) {
      return std::abs(row - 120) < 20 && (column < 30 || column > 590) ? 0.2 : 0;
    });
    const ReliefMesh result = mesh_of(relief, mesh_tolerance, any_faces);

    EXPECT_LE(furthest_cell_from(result, relief), mesh_tolerance + 1e-8);
    EXPECT_LT(result.mesh.faces.size(), 1500);
    // Only its two rims are open. Their chords are a little shorter than the circles.
    EXPECT_NEAR(length_of_open_edges(result.mesh), 2 * std::numbers::pi * 1.6, 0.1);
    const Eigen::Vector3d outwards(result.mesh.corner(0, 0).x(), result.mesh.corner(0, 0).y(), 0);
    EXPECT_EQ(result.mesh.area_normal(0).dot(outwards) < 0, inside);
  }
}

TEST(ReliefMesh, TakesAReliefOfOneRowOrOfNoHeights) {
  const Relief line = drawn_relief(drawn_wall(9, 1), [](int column, int) { return 0.1 * column; });
  EXPECT_LE(furthest_cell_from(mesh_of(line, mesh_tolerance, any_faces), line), 1e-8);
  EXPECT_TRUE(mesh_of(Relief(drawn_wall(40, 30)), mesh_tolerance, any_faces).mesh.faces.empty());
}

}  // namespace
}  // namespace recto
