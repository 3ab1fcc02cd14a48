#include "host/relief/relief_mesh.hpp"

#include <algorithm>
#include <map>

#include "host/base/stop.hpp"
#include "host/relief/mesh_tiles.hpp"

namespace recto {
namespace {

constexpr double tolerance_growth = 1.25;
// Heights are floats, so a tolerance of nothing could never be met.
constexpr double least_tolerance_cells = 1e-3;

// Joins the tiles' faces that have heights at all their corners.
class ReliefMeshBuilder {
 public:
  explicit ReliefMeshBuilder(const ReliefLattice& lattice)
      : lattice_(lattice),
        cells_in_image_(Eigen::Array2d(lattice.grid().unreduced().width(),
                                       lattice.grid().unreduced().height()) /
                        lattice.grid().reduction()) {}

  void reserve(const std::vector<LatticeDelaunay>& tiles) {
    std::size_t vertices = 0, faces = 0;
    for (const LatticeDelaunay& tile : tiles)
      vertices += tile.points().size(), faces += tile.face_count();
    result_.mesh.vertices.reserve(vertices);
    result_.places.reserve(vertices);
    result_.mesh.faces.reserve(faces);
  }

  void add(const LatticeDelaunay& tile) {
    const std::vector<LatticePoint>& points = tile.points();
    const LatticePoint low = points[0], high = points[2];
    std::vector<int> inner(points.size(), -1);
    std::vector<int*> numbers;
    numbers.reserve(points.size());
    for (const LatticePoint at : points) {
      const bool is_shared = at.column == low.column || at.column == high.column ||
                             at.row == low.row || at.row == high.row;
      numbers.push_back(is_shared ? &shared_.try_emplace({at.column, at.row}, -1).first->second
                                  : &inner[numbers.size()]);
      if (!is_shared) inner[numbers.size() - 1] = unused;
    }
    for (int face = 0; face < tile.face_count(); ++face) {
      const std::array<LatticePoint, 3> corners = tile.corners(face);
      if (!std::ranges::all_of(corners, [&](LatticePoint at) { return lattice_.has_height(at); }))
        continue;
      Face& joined = result_.mesh.faces.emplace_back();
      for (int k = 0; k < 3; ++k) {
        int& number = *numbers[tile.corner_number(face, k)];
        if (number < 0) number = add_vertex(corners[k], {0, 0});
        joined[2 - k] = number;
      }
    }
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (inner[i] == unused) add_lone_cell(points[i]);
    }
  }

  // A cell that no face reaches gets one of its own size.
  void add_lone_cell(LatticePoint at) {
    if (!lattice_.has_height(at)) return;
    result_.mesh.faces.push_back(
        {add_vertex(at, {-0.5, 0.5}), add_vertex(at, {0.5, 0.5}), add_vertex(at, {0, -0.5})});
  }

  ReliefMesh finish(double tolerance) {
    for (const auto& [at, number] : shared_) {
      if (number < 0) add_lone_cell({at.first, at.second});
    }
    result_.tolerance = tolerance;
    return std::move(result_);
  }

 private:
  static constexpr int unused = -2;

  int add_vertex(LatticePoint at, const Eigen::Array2d& shift) {
    result_.mesh.vertices.push_back(lattice_.grid().point_at(
        lattice_.column_of(at) + shift.x(), at.row + shift.y(), lattice_.height(at)));
    const Eigen::Array2d place =
        (Eigen::Array2d(at.column, at.row) + shift + 0.5) / cells_in_image_;
    result_.places.emplace_back(place.min(1).cast<float>());
    return int(result_.places.size()) - 1;
  }

  const ReliefLattice& lattice_;
  Eigen::Array2d cells_in_image_;
  std::map<std::pair<int, int>, int> shared_;  // The numbers of the vertices on tiles' borders.
  ReliefMesh result_;
};

ReliefMesh mesh_of_one_line(const ReliefLattice& lattice, double tolerance) {
  ReliefMeshBuilder builder(lattice);
  for (int row = 0; row < lattice.grid().height(); ++row) {
    for (int column = 0; column < lattice.grid().width(); ++column)
      builder.add_lone_cell({column, row});
  }
  return builder.finish(tolerance);
}

}  // namespace

ReliefMesh mesh_of(const Relief& relief, double tolerance, std::size_t most_faces) {
  const ReliefLattice lattice(relief);
  tolerance = std::max(tolerance, least_tolerance_cells * relief.grid.cell_size());
  if (lattice.last().column < 1 || lattice.last().row < 1)
    return mesh_of_one_line(lattice, tolerance);
  most_faces = std::max(most_faces, 64 * mesh_tile_count(lattice));
  // A vertex makes two faces, or fewer on the outline.
  const std::size_t most_vertices = most_faces / 5 * 3 + 4096;
  // A sample spares most of the attempts that would fail.
  if (2 * relief.grid.size() > most_faces) {
    std::vector<double> tolerances;
    for (int steps = 12; steps >= 0; --steps)
      tolerances.push_back(tolerance * std::pow(tolerance_growth, steps));
    tolerance = affordable_mesh_tolerance(lattice, tolerances, double(most_faces) / 2);
  }
  for (;; tolerance *= tolerance_growth) {
    if (auto tiles = triangulate_in_tiles(lattice, tolerance, most_vertices)) {
      ReliefMeshBuilder builder(lattice);
      builder.reserve(*tiles);
      for (LatticeDelaunay& tile : *tiles) {
        throw_if_stopped();
        builder.add(LatticeDelaunay(std::move(tile)));
      }
      ReliefMesh result = builder.finish(tolerance);
      if (result.mesh.faces.size() <= most_faces) return result;
    }
  }
}

}  // namespace recto
