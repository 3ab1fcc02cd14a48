#include "host/relief/sweep/depth_levels.hpp"

#include <atomic>

#include "host/base/parallel.hpp"
#include "host/relief/regions.hpp"
#include "host/relief/sweep/smoothing.hpp"

namespace recto {
namespace {

constexpr double joined_cells = 2;  // The most that neighbours in one region differ in height.
constexpr int depth_tile_side = TileSweeper::side;

struct DepthTile {
  Rect cells;
  std::vector<float> tie_heights;
};

std::vector<DepthTile> depth_tiles_of(const SweepLevel& level,
                                      std::span<const Eigen::Vector3d> ties) {
  constexpr int side = depth_tile_side;
  const ReliefGrid& grid = level.grid;
  std::vector<DepthTile> tiles;
  for (int y = 0; y < grid.height(); y += side) {
    for (int x = 0; x < grid.width(); x += side)
      tiles.push_back(
          {{x, y, std::min(side, grid.width() - x), std::min(side, grid.height() - y)}});
  }
  for (const Eigen::Vector3d& tie : ties) {
    const Eigen::Vector3d located = grid.locate(tie);
    const auto at = place_on_ray(grid, level.coarser.photo->eye, located);
    if (at && level.range.contains(located.z()) && at->minCoeff() >= 0 && at->x() < grid.width() &&
        at->y() < grid.height()) {
      tiles[int(at->y()) / side * parts_of(grid.width(), side) + int(at->x()) / side]
          .tie_heights.push_back(float(located.z()));
    }
  }
  return tiles;
}

template <typename Visit>
void for_each_cell_of(const Rect& tile, Visit visit) {
  for (int row = tile.y; row < tile.bottom(); ++row) {
    for (int column = tile.x; column < tile.right(); ++column) visit(column, row);
  }
}

// Where the photos are too blurred or noisy for this level, what the coarser one measured stands,
// and the little that matched is mostly chance. That does not hold for its rim, where its windows
// reached past what they matched. `insets` are its cells' distances from that.
void inherit_depths(const Relief& coarser, const std::vector<std::uint8_t>& insets,
                    const Rect& tile, Relief& relief) {
  constexpr int rim = 2;
  constexpr double least_kept_share = 0.6;
  const auto parent_of = [&](int column, int row) {
    return coarser.grid.index(column / 2, row / 2);
  };
  int before = 0, now = 0;
  for_each_cell_of(tile, [&](int column, int row) {
    if (insets[parent_of(column, row)] <= rim) return;
    ++before;
    now += relief.bases[relief.grid.index(column, row)] == HeightBasis::measured ? 1 : 0;
  });
  const bool is_too_fine = now < least_kept_share * before;
  for_each_cell_of(tile, [&](int column, int row) {
    const std::size_t cell = relief.grid.index(column, row);
    if (is_too_fine && insets[parent_of(column, row)] > rim) {
      relief.set(cell, coarser.sample(column / 2.0 - 0.25, row / 2.0 - 0.25));
    } else if (relief.bases[cell] != HeightBasis::measured) {
      ReliefSample parent = coarser.at(parent_of(column, row));
      parent.basis = std::min(parent.basis, HeightBasis::guessed);
      relief.set(cell, parent);
    }
  });
}

// A window's match reaches past an outline, but the sky's own pixels tell where that is.
void clear_sky(const Rect& tile, PhotoDepths& depths) {
  constexpr int probe_step = 7;
  const SweepPhoto& photo = *depths.photo;
  const auto is_sky = [&](int column, int row) {
    const auto px = pixel_in_image(photo.camera, depths.relief.grid.base_at(column, row).position);
    return px && photo.sky.covers(*px);
  };
  bool has_sky = false;
  for (int row = tile.y; !photo.sky.empty() && row <= tile.bottom(); row += probe_step) {
    for (int column = tile.x; column <= tile.right(); column += probe_step)
      has_sky = has_sky || is_sky(column, row);
  }
  if (!has_sky) return;
  for_each_cell_of(tile, [&](int column, int row) {
    const std::size_t cell = depths.relief.grid.index(column, row);
    if (depths.relief.bases[cell] != HeightBasis::none && is_sky(column, row))
      depths.relief.set(cell, {});
  });
}

}  // namespace

void drop_specks(Relief& relief) {
  constexpr std::size_t least_cells = 60;
  const auto step = float(joined_cells * relief.grid.cell_size());
  for_each_region(
      relief.grid.whole(), [&](int cell) { return relief.bases[cell] == HeightBasis::measured; },
      [&](int a, int b) { return std::abs(relief.heights[a] - relief.heights[b]) <= step; },
      [&](std::span<const int> cells) {
        if (cells.size() >= least_cells) return;
        for (const int cell : cells) relief.set(cell, {});
      });
}

PhotoDepths refine_depths(const SweepLevel& level, std::span<const Eigen::Vector3d> ties,
                          const std::function<bool(const Rect&)>& is_wanted,
                          std::span<TileSweeper> sweepers) {
  PhotoDepths depths{level.coarser.photo, Relief(level.grid)};
  std::vector<DepthTile> tiles = depth_tiles_of(level, ties);
  std::erase_if(tiles, [&](const DepthTile& tile) { return !is_wanted(tile.cells); });
  std::atomic<int> next = 0;
  for_each_in_parallel(int(sweepers.size()), [&](int worker) {
    for (int tile = next++; tile < std::ssize(tiles); tile = next++) {
      throw_if_stopped();
      sweepers[worker].sweep(level, tiles[tile].cells, tiles[tile].tie_heights, depths.relief);
    }
  });
  drop_specks(depths.relief);
  const Relief& coarser = level.coarser.relief;
  const std::vector<std::uint8_t> insets = distances_to(
      coarser.grid.whole(), [&](int cell) { return coarser.bases[cell] != HeightBasis::measured; });
  for_each_in_parallel(int(tiles.size()), [&](int tile) {
    inherit_depths(coarser, insets, tiles[tile].cells, depths.relief);
    clear_sky(tiles[tile].cells, depths);
  });
  smooth_heights(depths.relief);
  return depths;
}

}  // namespace recto
