// From the mean of a cell's points to the height at its centre, and that height's sigma.
#include "host/relief/scan_stages.hpp"

namespace recto {
namespace {

// A cell's two neighbours along a row or a column. One beyond the grid is the cell itself.
struct ScanLine {
  std::size_t before, after;
};

std::array<ScanLine, 2> scan_lines_at(const ReliefGrid& grid, int column, int row) {
  const std::size_t cell = grid.index(column, row), width = grid.width();
  return {ScanLine{cell - int(column > 0), cell + int(column + 1 < grid.width())},
          ScanLine{row > 0 ? cell - width : cell, row + 1 < grid.height() ? cell + width : cell}};
}

// A front whose points all lie to one side ends before the cell's centre, and what the neighbour on
// the other side shows is there.
bool ends_before_scan_centre(const ScanCells& cells, std::size_t cell, ScanLine line, int axis) {
  const float offset = cells.front.offset(cell, axis), step = cells.scale.step();
  const float open_side = cells.front.heights[offset > 0 ? line.before : line.after];
  return std::abs(offset) > 0.25F && open_side < cells.front.heights[cell] - step &&
         std::abs(open_side - cells.behind.heights[cell]) <= step;
}

void sharpen_scan_steps(ScanCells& cells) {
  std::vector<std::vector<std::size_t>> uncovered(parts_of(cells.grid.height(), scan_band_rows));
  for_each_scan_band(cells.grid, [&](int top, int bottom) {
    for (int row = top; row < bottom; ++row) {
      for (int column = 0; column < cells.grid.width(); ++column) {
        const std::size_t cell = cells.grid.index(column, row);
        if (cells.behind.counts[cell] == 0) continue;
        const auto lines = scan_lines_at(cells.grid, column, row);
        if (ends_before_scan_centre(cells, cell, lines[0], 0) ||
            ends_before_scan_centre(cells, cell, lines[1], 1))
          uncovered[top / scan_band_rows].push_back(cell);
      }
    }
  });
  for (const auto& band : uncovered) {
    for (const std::size_t cell : band) cells.front.copy(cell, cells.behind);
  }
}

// From the points' centroid to the cell's centre, by the slope on this side of any step.
float rise_to_scan_centre(const ScanLayer& front, std::size_t cell, ScanLine line, int axis,
                          float step) {
  const float own = front.heights[cell];
  const std::size_t from = std::abs(front.heights[line.before] - own) <= step ? line.before : cell;
  const std::size_t to = std::abs(front.heights[line.after] - own) <= step ? line.after : cell;
  const float run = float(int(from != cell) + int(to != cell)) + front.offset(to, axis) -
                    front.offset(from, axis);
  if (run < 0.7F) return 0;
  return (front.heights[from] - front.heights[to]) / run * front.offset(cell, axis);
}

// One point's noise in a block, from how far each height is from the line through its neighbours.
// It takes in the roughness of the surface too.
float scan_noise_in(const Relief& relief, const ScanCells& cells, const Rect& block,
                    std::vector<float>& residuals) {
  constexpr float median_in_sigmas = 0.6745F;
  constexpr std::size_t fewest = 30;
  const auto variance = [&](std::size_t cell) { return 1 / float(cells.front.counts[cell]); };
  residuals.clear();
  for (int row = block.y; row < block.bottom(); row += 3) {
    const int end = std::min(block.right(), cells.grid.width() - 1);
    for (int column = std::max(block.x, 1); column < end; column += 3) {
      const std::size_t cell = cells.grid.index(column, row);
      const float* heights = &relief.heights[cell];
      const float residual = std::abs(heights[0] - (heights[-1] + heights[1]) / 2);
      if (!(residual < cells.scale.step() / 2)) continue;
      residuals.push_back(
          residual / std::sqrt(variance(cell) + (variance(cell - 1) + variance(cell + 1)) / 4));
    }
  }
  if (residuals.size() < fewest) return cells.scale.noise;
  return scan_quantile(residuals, 0.5) / median_in_sigmas;
}

float scan_sigma_at(const Relief& relief, const ScanCells& cells, int column, int row,
                    float noise) {
  const std::size_t cell = cells.grid.index(column, row);
  const float own = relief.heights[cell], step = cells.scale.step();
  const float of_noise = noise / std::sqrt(float(cells.front.counts[cell]));
  float of_shape = 1e-3F * cells.scale.cell;
  for (const ScanLine& line : scan_lines_at(cells.grid, column, row)) {
    const float before = relief.heights[line.before] - own,
                after = relief.heights[line.after] - own;
    // Beside a step, the centre may lie on its other side.
    if (std::abs(before) > step) of_shape = std::max(of_shape, std::abs(before) / 2);
    if (std::abs(after) > step) of_shape = std::max(of_shape, std::abs(after) / 2);
    // A mean rounds a crease off, and a centroid is known to a sixteenth of a cell.
    const float bend = std::abs(before + after) - 7 * of_noise;
    of_shape = std::max(of_shape, bend / 4);
    of_shape = std::max(of_shape, std::abs(after - before) / 100);
  }
  return std::sqrt(of_noise * of_noise + of_shape * of_shape);
}

}  // namespace

Relief measure_scan_cells(ScanCells& cells) {
  const ReliefGrid& grid = cells.grid;
  sharpen_scan_steps(cells);
  cells.behind = ScanLayer(0);
  Relief relief(grid);
  for_each_scan_band(grid, [&](int top, int bottom) {
    const float step = cells.scale.step();
    for (int row = top; row < bottom; ++row) {
      for (int column = 0; column < grid.width(); ++column) {
        const std::size_t cell = grid.index(column, row);
        if (cells.front.counts[cell] == 0) continue;
        const auto lines = scan_lines_at(grid, column, row);
        relief.heights[cell] = cells.front.heights[cell] +
                               rise_to_scan_centre(cells.front, cell, lines[0], 0, step) +
                               rise_to_scan_centre(cells.front, cell, lines[1], 1, step);
        relief.bases[cell] = HeightBasis::measured;
      }
    }
  });
  for_each_scan_band(grid, [&](int top, int bottom) {
    std::vector<float> residuals;
    for (int left = 0; left < grid.width(); left += scan_band_rows) {
      const Rect block{left, top, std::min(scan_band_rows, grid.width() - left), bottom - top};
      const float noise = scan_noise_in(relief, cells, block, residuals);
      for (int row = top; row < bottom; ++row) {
        for (int column = left; column < block.right(); ++column) {
          const std::size_t cell = grid.index(column, row);
          if (cells.front.counts[cell] > 0)
            relief.sigmas[cell] = scan_sigma_at(relief, cells, column, row, noise);
        }
      }
    }
  });
  return relief;
}

}  // namespace recto
