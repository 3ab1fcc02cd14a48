// From stored points to the layers of cells, and how large those cells should be.
#include <atomic>
#include <numeric>

#include "host/relief/scan_stages.hpp"

namespace recto {
namespace {

// A tile's points that are in range, sorted by cell.
class SortedScanTile {
 public:
  void load(const ScanStore& store, int tile, HeightRange range, int reduction) {
    const Rect cells = store.cells_of(tile);
    area_ = {cells.x / reduction, cells.y / reduction, parts_of(cells.width, reduction),
             parts_of(cells.height, reduction)};
    // Exact for every place in a tile, and several times quicker than dividing.
    const std::uint32_t parts = reduction * ScanStore::cell_parts;
    const std::uint64_t inverse = (std::uint64_t(1) << 32) / parts + 1, width = area_.width;
    const auto cell_of = [=](const StoredPoint& point) {
      return (point.y * inverse >> 32) * width + (point.x * inverse >> 32);
    };
    const auto lowest = float(range.lowest), highest = float(range.highest);
    const auto is_in_range = [=](const StoredPoint& point) {
      return point.height >= lowest && point.height <= highest;
    };
    starts_.assign(area_.area() + 2, 0);
    std::uint32_t* const starts = starts_.data();
    store.for_each_in(tile, [=](const StoredPoint& point) {
      if (is_in_range(point)) ++starts[cell_of(point) + 2];
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    if (points_.size() < count()) points_.resize(count());
    store.for_each_in(tile, [=, points = points_.data()](const StoredPoint& point) {
      if (is_in_range(point)) points[starts[cell_of(point) + 1]++] = point;
    });
  }

  const Rect& area() const { return area_; }
  std::uint32_t count() const { return starts_.back(); }
  std::span<const StoredPoint> at(int column, int row) const {
    const std::size_t cell = std::size_t(row) * area_.width + column;
    return {points_.data() + starts_[cell], points_.data() + starts_[cell + 1]};
  }

 private:
  Rect area_;
  std::vector<std::uint32_t> starts_;
  std::vector<StoredPoint> points_;
};

// Those of a cell's points that lie between two heights.
struct ScanSlice {
  ScanSlice(std::span<const StoredPoint> points, float from, float to) {
    for (const StoredPoint& point : points) {
      if (point.height < from) highest_below = std::max(highest_below, point.height);
      if (point.height < from || point.height > to) continue;
      highest = std::max(highest, point.height), lowest = std::min(lowest, point.height);
      height_sum += point.height, x_sum += point.x, y_sum += point.y;
      ++count;
    }
  }

  float mean() const { return float(height_sum / count); }

  double height_sum = 0;
  std::uint64_t x_sum = 0, y_sum = 0;
  std::uint32_t count = 0;
  float highest = -INFINITY, lowest = INFINITY, highest_below = -INFINITY;
};

// The top point is the tail of the noise, or a stray, so the slice is then centred on its mean.
ScanSlice scan_slice_under(std::span<const StoredPoint> points, float top, float thickness) {
  const ScanSlice first(points, top - thickness, top);
  const float middle = first.mean();
  if (top - middle < thickness / 2) return first;
  const ScanSlice centred(points, middle - thickness / 2, middle + thickness / 2);
  return centred.count > 0 ? centred : first;
}

void find_cell_layers(std::span<const StoredPoint> points, int column, int row, std::size_t cell,
                      ScanCells& cells) {
  const auto set = [&](ScanLayer& layer, const ScanSlice& slice) {
    const float share = 1 / float(slice.count);
    const float per_part = 16.0F / float(cells.scale.reduction * ScanStore::cell_parts);
    const auto sixteenths = [&](std::uint64_t sum, int start) {
      return std::clamp(int((float(sum) * share + 0.5F) * per_part) - 16 * start, 0, 15);
    };
    layer.heights[cell] = slice.mean();
    layer.counts[cell] = std::min(slice.count, 255U);
    layer.places[cell] = sixteenths(slice.x_sum, column) | sixteenths(slice.y_sum, row) << 4;
  };
  const float thickness = cells.scale.thickness();
  const ScanSlice all(points, -INFINITY, INFINITY);
  if (all.highest - all.lowest <= thickness) {
    set(cells.front, all);
    return;
  }
  const ScanSlice front = scan_slice_under(points, all.highest, thickness);
  set(cells.front, front);
  if (front.highest_below == -INFINITY) return;
  ScanSlice behind = scan_slice_under(points, front.highest_below, thickness);
  // In a cell of many points, a second stray must not take the place of the surface.
  while (behind.count == 1 && points.size() >= 8 && behind.highest_below > -INFINITY)
    behind = scan_slice_under(points, behind.highest_below, thickness);
  set(cells.behind, behind);
}

// An even share of the tiles that have points, with about half a million in all.
std::vector<int> trial_scan_tiles(const ScanStore& store) {
  std::vector<int> tiles;
  for (int tile = 0; tile < store.tile_count(); ++tile) {
    if (store.points_in(tile) > 0) tiles.push_back(tile);
  }
  const std::size_t wanted = std::max<std::size_t>(
      24, tiles.size() * 500'000 / std::max<std::uint64_t>(store.points_held(), 1));
  if (wanted >= tiles.size()) return tiles;
  std::vector<int> chosen(wanted);
  for (std::size_t i = 0; i < wanted; ++i) {
    // Steps of the golden ratio follow neither rows nor columns.
    chosen[i] =
        tiles[std::size_t(std::fmod(double(i) * std::numbers::phi, 1) * double(tiles.size()))];
  }
  return chosen;
}

struct ScanTrial {
  // For the cells that have a point: how many have a neighbour to the right or below, and how many
  // of those have one too.
  std::array<double, 2> neighbours{}, occupied{};
  std::vector<float> differences;  // Between the heights of points that are side by side.

  void add(const SortedScanTile& tile) {
    for (int row = 0; row < tile.area().height; ++row) {
      for (int column = 0; column < tile.area().width; ++column) {
        const std::span<const StoredPoint> points = tile.at(column, row);
        if (points.empty()) continue;
        for (int axis = 0; axis < 2; ++axis) {
          if (column + 1 - axis == tile.area().width || row + axis == tile.area().height) continue;
          const std::span<const StoredPoint> next = tile.at(column + 1 - axis, row + axis);
          ++neighbours[axis];
          if (next.empty()) continue;
          ++occupied[axis];
          if (axis == 0) differences.push_back(std::abs(points[0].height - next[0].height));
        }
      }
    }
  }

  bool is_dense() const {
    return occupied[0] > 0.6 * neighbours[0] && occupied[1] > 0.6 * neighbours[1];
  }

  // Most pairs may lie on two surfaces, so the lowest quarter says which are noise.
  float noise() {
    constexpr float median_in_sigmas = 0.954F;  // Of the difference of two normal errors.
    if (differences.empty()) return 0;
    const float most = 10 * scan_quantile(differences, 0.25);
    if (most > 0) std::erase_if(differences, [&](float difference) { return difference > most; });
    return scan_quantile(differences, 0.5) / median_in_sigmas;
  }
};

}  // namespace

ScanScale choose_scan_scale(const ScanStore& store, HeightRange range, int least_reduction) {
  const std::vector<int> tiles = trial_scan_tiles(store);
  SortedScanTile sorted;
  ScanScale scale{range};
  for (const int reduction : scan_reductions) {
    if (reduction < std::min(least_reduction, scan_reductions.back())) continue;
    throw_if_stopped();
    ScanTrial trial;
    for (const int tile : tiles) {
      sorted.load(store, tile, range, reduction);
      trial.add(sorted);
    }
    scale.reduction = reduction;
    scale.cell = float(reduction * store.grid().cell_size());
    if (!trial.differences.empty()) scale.noise = trial.noise();
    if (trial.is_dense()) break;
  }
  return scale;
}

ScanCells find_scan_layers(const ScanStore& store, const ScanScale& scale) {
  constexpr int tiles_a_step = 8;
  ScanCells cells(store.grid().reduced(scale.reduction), scale);
  std::atomic<std::uint64_t> in_range = 0;
  for_each_in_parallel(parts_of(store.tile_count(), tiles_a_step), [&](int step) {
    SortedScanTile sorted;
    const int end = std::min(store.tile_count(), (step + 1) * tiles_a_step);
    for (int tile = step * tiles_a_step; tile < end; ++tile) {
      throw_if_stopped();
      if (store.points_in(tile) == 0) continue;
      sorted.load(store, tile, scale.range, scale.reduction);
      in_range += sorted.count() * store.weight_in(tile);
      const Rect& area = sorted.area();
      for (int row = 0; row < area.height; ++row) {
        for (int column = 0; column < area.width; ++column) {
          const std::span<const StoredPoint> points = sorted.at(column, row);
          if (points.empty()) continue;
          find_cell_layers(points, column, row, cells.grid.index(area.x + column, area.y + row),
                           cells);
        }
      }
    }
  });
  cells.points_in_range = std::min(in_range.load(), store.points_over_grid());
  return cells;
}

}  // namespace recto
