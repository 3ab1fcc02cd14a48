// Which of the cells' nearest layers are the nearest real surface.
#include "host/relief/scan_stages.hpp"

namespace recto {
namespace {

// A surface whose points are up to about seven cells apart has eight within the widest ring.
constexpr int widest_scan_ring = 10, enough_scan_neighbours = 8;
constexpr std::uint8_t stray_reach = 0, inner_reach = 1, dense_reach = 2;
constexpr int longest_scan_reach = 2 * widest_scan_ring + 2;

// Calls `use` with the index of each cell on the border of a square, as far as the grid goes.
void for_each_in_scan_ring(const ReliefGrid& grid, int column, int row, int ring, auto use) {
  const int left = std::max(column - ring, 0), right = std::min(column + ring, grid.width() - 1);
  for (int y = std::max(row - ring, 0); y <= std::min(row + ring, grid.height() - 1); ++y) {
    if (std::abs(y - row) == ring) {
      for (int x = left; x <= right; ++x) use(grid.index(x, y));
      continue;
    }
    if (left == column - ring) use(grid.index(left, y));
    if (right == column + ring) use(grid.index(right, y));
  }
}

// Nearly all cells of a dense scan: their eight neighbours continue them, and they are no spike.
void mark_inner_scan_cells(ScanCells& cells, int top, int bottom) {
  const float step = cells.scale.step(), level = cells.scale.level(1);
  const std::ptrdiff_t width = cells.grid.width();
  for (int row = std::max(top, 1); row < std::min(bottom, cells.grid.height() - 1); ++row) {
    const float* heights = &cells.front.heights[cells.grid.index(0, row)];
    std::uint8_t* reaches = &cells.reaches[cells.grid.index(0, row)];
    for (std::ptrdiff_t x = 1; x < width - 1; ++x) {
      int smooth = 0, supporting = 0;
      const auto add = [&](std::ptrdiff_t offset) {
        const float rise = heights[x + offset] - heights[x];
        smooth += int(std::abs(rise) <= step), supporting += int(rise >= -level);
      };
      add(-width - 1), add(-width), add(-width + 1), add(-1);
      add(1), add(width - 1), add(width), add(width + 1);
      reaches[x] = smooth == 8 && supporting >= 3 ? inner_reach : stray_reach;
    }
  }
}

// On a surface, a point's neighbours lie in a thin slab about it. Among strays there are more just
// before and behind that slab than in it. Returns 0 for those.
int ring_with_enough_neighbours(const ScanCells& cells, int column, int row, float slope) {
  const std::vector<float>& heights = cells.front.heights;
  const float height = heights[cells.grid.index(column, row)];
  int within = 0, beside = 0, inner = 0;
  bool is_lone = false;
  for (int ring = 1; ring <= widest_scan_ring; ++ring) {
    const float slab =
        cells.scale.level(0) + std::max(0.5F, slope * float(ring)) * cells.scale.cell;
    for_each_in_scan_ring(cells.grid, column, row, ring, [&](std::size_t other) {
      const float distance = std::abs(heights[other] - height);
      inner += int(distance <= slab) & int(cells.reaches[other] == inner_reach);
      within += int(distance <= slab), beside += int(distance > slab) & int(distance <= 3 * slab);
    });
    if (beside >= enough_scan_neighbours && beside > within) break;
    // A lone point beyond the edge of a dense surface is no sign of a sparse one.
    if (ring == 2) is_lone = within == 0;
    if (is_lone && inner > 0) return 0;
    if (within >= enough_scan_neighbours) return ring;
  }
  // At the edge of a sparse surface, half of them are missing.
  return beside == 0 && 2 * within >= enough_scan_neighbours ? widest_scan_ring : 0;
}

std::uint8_t scan_reach_of(const ScanCells& cells, int column, int row) {
  const std::vector<float>& heights = cells.front.heights;
  const std::size_t cell = cells.grid.index(column, row);
  const float height = heights[cell];
  int supporting = 0;
  bool borders_inner = false;
  for_each_in_scan_ring(cells.grid, column, row, 1, [&](std::size_t other) {
    const float rise = heights[other] - height;
    if (!(rise >= -cells.scale.level(1) && rise <= cells.scale.step())) return;
    ++supporting;
    borders_inner = borders_inner || cells.reaches[other] == inner_reach;
  });
  const bool is_thick = cells.front.counts[cell] >= 3;
  const bool is_supported = supporting >= (is_thick ? 1 : 3);
  if (is_supported && (is_thick || borders_inner)) return dense_reach;

  // A thick slab lets the surface slope, and a thin one tells it from another close behind.
  for (const float slope : {1.0F, 0.1F}) {
    if (const int ring = ring_with_enough_neighbours(cells, column, row, slope))
      return 2 * ring + 2;
  }
  return is_supported ? dense_reach : stray_reach;
}

// Judges all cells by the same heights, and only then changes any. Returns the strays.
std::vector<ScanStray> judge_scan_fronts(ScanCells& cells) {
  for_each_scan_band(cells.grid,
                     [&](int top, int bottom) { mark_inner_scan_cells(cells, top, bottom); });
  std::vector<std::uint8_t> reaches = cells.reaches;
  for_each_scan_band(cells.grid, [&](int top, int bottom) {
    for (int row = top; row < bottom; ++row) {
      for (int column = 0; column < cells.grid.width(); ++column) {
        const std::size_t cell = cells.grid.index(column, row);
        if (reaches[cell] == inner_reach) continue;
        reaches[cell] =
            cells.front.counts[cell] > 0 ? scan_reach_of(cells, column, row) : stray_reach;
      }
    }
  });
  cells.reaches = std::move(reaches);
  std::vector<ScanStray> strays;
  for (std::uint32_t cell = 0; cell < cells.reaches.size(); ++cell) {
    if (cells.reaches[cell] != stray_reach || cells.front.counts[cell] == 0) continue;
    strays.push_back({cell, cells.front.heights[cell], cells.front.counts[cell]});
    cells.front.copy(cell, cells.behind);
    cells.behind.clear(cell);
  }
  return strays;
}

// A quarter is the cells to one side, with those along one of its two edges.
int scan_quarter_of(int right, int down) {
  if (right > 0 && down >= 0) return 0;
  if (right <= 0 && down > 0) return 1;
  return right < 0 ? 2 : 3;
}

// For each cell of a band, in which quarters a surface well before it is within that one's reach.
struct ScanCover {
  std::uint8_t quarters : 4 = 0;
  std::uint8_t half_reach : 4 = 0;  // The longest.
};

void spread_scan_cover(const ScanCells& cells, int column, int row, int top, int bottom,
                       std::vector<ScanCover>& cover) {
  const std::size_t from = cells.grid.index(column, row);
  const int reach = cells.reaches[from], width = cells.grid.width();
  const float below = cells.front.heights[from] - cells.scale.step();
  for (int y = std::max(row - reach, top); y < std::min(row + reach + 1, bottom); ++y) {
    for (int x = std::max(column - reach, 0); x < std::min(column + reach + 1, width); ++x) {
      const float height = cells.front.heights[cells.grid.index(x, y)];
      if (!(height < below)) continue;
      const int distance = std::max(std::abs(x - column), std::abs(y - row));
      // What is as sparse as this surface may be a hollow in it.
      const float slope =
          cells.reaches[cells.grid.index(x, y)] <= dense_reach && reach > 4 ? 0.1F : 1;
      if (height > below - slope * float(distance) * cells.scale.cell) continue;
      ScanCover& covered = cover[cells.grid.index(x, y)];
      covered.quarters |= 1 << scan_quarter_of(column - x, row - y);
      covered.half_reach = std::max<int>(covered.half_reach, reach / 2);
    }
  }
}

// At the end of the scan, nothing can enclose a cell from that side.
bool is_scan_cell_enclosed(const ScanCells& cells, int column, int row, ScanCover cover) {
  const int reach = 2 * cover.half_reach;
  for (int quarter = 0; quarter < 4; ++quarter) {
    if ((cover.quarters >> quarter & 1) != 0) continue;
    const int x = column + (quarter == 0 || quarter == 3 ? reach : -reach);
    const int y = row + (quarter < 2 ? reach : -reach);
    if (x < 0 || y < 0 || x >= cells.grid.width() || y >= cells.grid.height()) continue;
    bool has_points = cells.front.counts[cells.grid.index(x, y)] > 0;
    for_each_in_scan_ring(cells.grid, x, y, 1, [&](std::size_t other) {
      has_points = has_points || cells.front.counts[other] > 0;
    });
    if (has_points) return false;
  }
  return true;
}

}  // namespace

// The second round judges what lay behind the first one's strays, and what leant on them.
std::vector<ScanStray> drop_scan_strays(ScanCells& cells) {
  std::vector<ScanStray> strays = judge_scan_fronts(cells);
  if (strays.empty()) return strays;
  const std::vector<ScanStray> more = judge_scan_fronts(cells);
  strays.insert(strays.end(), more.begin(), more.end());
  return strays;
}

void drop_hidden_scan_cells(ScanCells& cells) {
  const ReliefGrid& grid = cells.grid;
  std::vector<ScanCover> cover(grid.size());
  for_each_scan_band(grid, [&](int top, int bottom) {
    const int end = std::min(grid.height(), bottom + longest_scan_reach);
    for (int row = std::max(0, top - longest_scan_reach); row < end; ++row) {
      const std::uint8_t* reaches = &cells.reaches[grid.index(0, row)];
      const int least = std::max({int(dense_reach), top - row, row + 1 - bottom});
      for (int column = 0; column < grid.width(); ++column) {
        if (reaches[column] >= least) spread_scan_cover(cells, column, row, top, bottom, cover);
      }
    }
    for (int row = top; row < bottom; ++row) {
      for (int column = 0; column < grid.width(); ++column) {
        ScanCover& covered = cover[grid.index(column, row)];
        if (covered.quarters != 0 && !is_scan_cell_enclosed(cells, column, row, covered))
          covered = {};
      }
    }
  });
  std::size_t hidden = 0;
  for (std::size_t cell = 0; cell < cover.size(); ++cell) {
    if (cover[cell].quarters == 0) continue;
    cells.front.clear(cell), cells.behind.clear(cell);
    ++hidden;
  }
  cover = std::vector<ScanCover>();
  // The few that chance left uncovered are now strays.
  if (hidden > 0) judge_scan_fronts(cells);
}

}  // namespace recto
