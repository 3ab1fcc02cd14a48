#include "host/relief/mesh_tiles.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <queue>
#include <utility>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/relief/face_misfit.hpp"

namespace recto {
namespace {

constexpr int mesh_tile_cells = 256;
// However large the tolerance, no face reaches through the axis.
constexpr int least_tiles_round_an_axis = 8;

struct MeshTiling {
  explicit MeshTiling(const ReliefLattice& lattice)
      : last(lattice.last()),
        across(
            std::max(parts_of(last.column, mesh_tile_cells),
                     lattice.is_curved() ? std::min(least_tiles_round_an_axis, last.column) : 1)),
        down(parts_of(last.row, mesh_tile_cells)) {}

  int count() const { return across * down; }
  LatticePoint corner(int x, int y) const {
    return {int(std::int64_t(last.column) * x / across), int(std::int64_t(last.row) * y / down)};
  }
  LatticePoint top_left(int tile) const { return corner(tile % across, tile / across); }
  LatticePoint bottom_right(int tile) const { return corner(tile % across + 1, tile / across + 1); }

  LatticePoint last;
  int across, down;
};

class GrowingTile {
 public:
  GrowingTile(const MeshTiling& tiling, int tile)
      : mesh(tiling.top_left(tile), tiling.bottom_right(tile)) {}

  // Takes in what is offered, and adds vertices until every face will do. Returns how many.
  std::size_t refine(const ReliefLattice& lattice, double tolerance) {
    const std::size_t before = mesh.points().size();
    std::vector<int> changed;
    if (std::exchange(tolerance_, tolerance) != tolerance) {
      changed.resize(mesh.face_count());
      std::iota(changed.begin(), changed.end(), 0);
    }
    for (const LatticePoint point : std::exchange(offered, {}))
      mesh.insert(point, changed.empty() ? 0 : changed.back(), changed);
    std::ranges::sort(changed);
    changed.erase(std::ranges::unique(changed).begin(), changed.end());

    std::priority_queue<Wish> wishes;
    for (bool has_grown = !changed.empty(); !changed.empty();) {
      throw_if_stopped();
      verdicts_.resize(mesh.face_count());
      for (const int face : changed) {
        const FaceMisfit misfit = misfit_of(lattice, mesh, face, tolerance);
        verdicts_[face] = {std::uint32_t(verdicts_[face].serial + 1), misfit.leans};
        if (misfit.urgency > 0)
          wishes.push({misfit.urgency, face, verdicts_[face].serial, misfit.cell});
      }
      changed.clear();
      for (; changed.empty() && !wishes.empty(); wishes.pop()) {
        const Wish& wish = wishes.top();
        if (wish.serial != verdicts_[wish.face].serial) continue;
        mesh.insert(wish.cell, wish.face, changed);
        // The cell may have been beside the face.
        if (std::ranges::count(changed, wish.face) == 0) changed.push_back(wish.face);
        has_grown = true;
      }
      if (!changed.empty() || !std::exchange(has_grown, false)) continue;
      for (int face = 0; face < mesh.face_count(); ++face) {
        if (verdicts_[face].leans) changed.push_back(face);
      }
    }
    return mesh.points().size() - before;
  }

  LatticeDelaunay mesh;
  std::vector<LatticePoint> offered;  // By its neighbours.
  std::size_t told = 4;               // So many of its vertices are known to them.

 private:
  struct Verdict {
    std::uint32_t serial : 31 = 0;
    bool leans : 1 = false;
  };
  struct Wish {
    float urgency;
    int face;
    std::uint32_t serial;
    LatticePoint cell;

    bool operator<(const Wish& other) const { return urgency < other.urgency; }
  };

  std::vector<Verdict> verdicts_;
  double tolerance_ = 0;  // Of those.
};

// Returns whether there were any.
bool offer_border_vertices(const MeshTiling& tiling, bool is_closed,
                           std::vector<GrowingTile>& tiles) {
  bool has_offered = false;
  const auto offer = [&](int tile, LatticePoint point) {
    tiles[tile].offered.push_back(point);
    has_offered = true;
  };
  const int across = tiling.across;
  for (int tile = 0; tile < tiling.count(); ++tile) {
    const LatticePoint low = tiling.top_left(tile), high = tiling.bottom_right(tile);
    const std::vector<LatticePoint>& points = tiles[tile].mesh.points();
    for (const LatticePoint at : std::span(points).subspan(tiles[tile].told)) {
      if (at.row == low.row && at.row > 0) offer(tile - across, at);
      if (at.row == high.row && at.row < tiling.last.row) offer(tile + across, at);
      if (at.column == low.column && at.column > 0) offer(tile - 1, at);
      if (at.column == high.column && at.column < tiling.last.column) offer(tile + 1, at);
      if (is_closed && at.column == 0) offer(tile + across - 1, {tiling.last.column, at.row});
      if (is_closed && at.column == tiling.last.column) offer(tile - across + 1, {0, at.row});
    }
    tiles[tile].told = points.size();
  }
  return has_offered;
}

}  // namespace

std::optional<std::vector<LatticeDelaunay>> triangulate_in_tiles(const ReliefLattice& lattice,
                                                                 double tolerance,
                                                                 std::size_t most_vertices) {
  const MeshTiling tiling(lattice);
  std::vector<GrowingTile> tiles;
  tiles.reserve(tiling.count());
  for (int tile = 0; tile < tiling.count(); ++tile) tiles.emplace_back(tiling, tile);
  std::atomic<std::size_t> vertices = 0;
  do {
    for_each_in_parallel(tiling.count(), [&](int tile) {
      if (vertices <= most_vertices) vertices += tiles[tile].refine(lattice, tolerance);
    });
    if (vertices > most_vertices) return std::nullopt;
  } while (offer_border_vertices(tiling, lattice.is_closed(), tiles));

  std::vector<LatticeDelaunay> meshes;
  meshes.reserve(tiles.size());
  for (GrowingTile& tile : tiles) meshes.push_back(std::move(tile.mesh));
  return meshes;
}

double affordable_mesh_tolerance(const ReliefLattice& lattice, std::span<const double> tolerances,
                                 double most_vertices) {
  const MeshTiling tiling(lattice);
  const int count = std::min(tiling.count(), 24);
  std::vector<GrowingTile> samples;
  for (int i = 0; i < count; ++i) {
    // The golden ratio spreads them over the columns.
    const int x = int(std::fmod(i * std::numbers::phi, 1.0) * tiling.across);
    samples.emplace_back(tiling,
                         count == tiling.count() ? i : i * tiling.down / count * tiling.across + x);
  }
  std::atomic<std::size_t> vertices = 0;
  double affordable = tolerances.front();
  for (const double tolerance : tolerances) {
    for_each_in_parallel(count, [&](int i) { vertices += samples[i].refine(lattice, tolerance); });
    if (double(vertices) * tiling.count() / count > most_vertices) break;
    affordable = tolerance;
  }
  return affordable;
}

std::size_t mesh_tile_count(const ReliefLattice& lattice) { return MeshTiling(lattice).count(); }

}  // namespace recto
