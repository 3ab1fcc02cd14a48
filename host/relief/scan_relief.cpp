#include "host/relief/scan_relief.hpp"

#include <map>

#include "host/base/memory_limit.hpp"
#include "host/relief/scan_stages.hpp"

namespace recto {
namespace {

// The points and the cells together, so that 100 million points stay within 1 GB.
constexpr std::uint64_t most_scan_bytes = 900'000'000;
// Once the points are released: the front layer, its reaches and the relief.
constexpr std::uint64_t later_bytes_a_scan_cell = 7 + Relief::bytes_a_cell;

int least_scan_reduction(const ScanStore& store) {
  const std::uint64_t held = store.points_held() * ScanStore::point_bytes;
  for (const int reduction : scan_reductions) {
    const std::uint64_t cells = store.grid().reduced(reduction).size();
    const std::uint64_t peak =
        std::max(held + cells * ScanCells::bytes_a_cell, cells * later_bytes_a_scan_cell);
    if (peak > most_scan_bytes) continue;
    require_memory(peak - held, "making a relief from this scan");
    return reduction;
  }
  return scan_reductions.back();
}

// Where a surface is much sparser than the rest, its points all pass for strays. Unlike real ones,
// they then lie at one height in each square.
bool strays_form_a_surface(const ScanCells& cells, std::span<const ScanStray> strays) {
  const std::uint32_t width = cells.grid.width();
  const auto covered = double(cells.grid.size() - std::ranges::count(cells.front.counts, 0));
  for (const std::uint32_t side : {24, 72}) {
    std::map<std::uint32_t, std::vector<float>> squares;
    for (const ScanStray& stray : strays)
      squares[stray.cell / width / side * width + stray.cell % width / side].push_back(
          stray.height);
    double area = 0;
    for (auto& [square, heights] : squares) {
      if (heights.size() < 6) continue;
      const float spread = scan_quantile(heights, 0.9) - scan_quantile(heights, 0.2);
      const std::size_t middle = cells.grid.index(
          std::min(square % width * side + side / 2, width - 1),
          std::min<int>(int(square / width * side + side / 2), cells.grid.height() - 1));
      const bool is_apart = !(scan_quantile(heights, 0.5) - cells.front.heights[middle] <
                              2 * cells.scale.thickness());
      if (is_apart && spread < cells.scale.level(int(side) / 24)) area += side * side;
    }
    if (area > 0.05 * covered && area > 2 * side * side) return true;
  }
  return false;
}

}  // namespace

double size_for_scan(const ReliefGrid& grid) {
  const std::optional<Revolution>& revolution = grid.revolution();
  if (!revolution) return std::max(grid.width(), grid.height()) * grid.cell_size();
  return std::min(std::max(revolution->width(), revolution->height()),
                  2 * revolution->widest_radius());
}

HeightRange widest_scan_range(const ReliefGrid& grid, HeightRange known) {
  const double size = size_for_scan(grid);
  return {known.lowest - size / 2, known.highest + size / 2};
}

HeightRange usual_scan_range(const ScanStore& store, HeightRange known) {
  constexpr int bins = 128;
  const std::size_t stride = store.points_held() >> 19 | 1;
  const HeightRange widest = store.range();
  const double bin_depth = widest.depth() / bins, size = size_for_scan(store.grid());
  const auto bin_of = [&](double height) {
    return std::clamp(int((height - widest.lowest) / bin_depth), 0, bins - 1);
  };
  // The ground joins everything to the facade, so the lowest rows do not count.
  const double ground_row = 0.85 * store.grid().height();
  std::array<double, bins> counts{};
  double all = 0;
  for (int tile = 0; tile < store.tile_count(); ++tile) {
    const double last_y = (ground_row - store.cells_of(tile).y) * ScanStore::cell_parts;
    const auto add = [&, weight = double(store.weight_in(tile))](const StoredPoint& point) {
      if (point.y < last_y) counts[bin_of(point.height)] += weight, all += weight;
    };
    store.for_each_in(tile, add, stride);
  }
  const auto joined_from = [&](double height, int step) {
    int bin = bin_of(height);
    if (counts[bin] <= 1e-3 * all) return height;
    while (bin + step >= 0 && bin + step < bins && counts[bin] > 1e-3 * all) bin += step;
    return widest.lowest + (bin + int(step > 0)) * bin_depth;
  };
  return {joined_from(known.lowest - 0.3 * size, -1), joined_from(known.highest + 0.15 * size, 1)};
}

ScanRelief make_scan_relief(ScanStore& store, HeightRange range, double small_gap) {
  std::optional<ScanCells> cells;
  std::vector<ScanStray> strays;
  for (int least = least_scan_reduction(store);; least = 2 * cells->scale.reduction) {
    cells.reset();
    cells.emplace(find_scan_layers(store, choose_scan_scale(store, range, least)));
    strays = drop_scan_strays(*cells);
    if (cells->scale.reduction == scan_reductions.back() || !strays_form_a_surface(*cells, strays))
      break;
  }
  store.release();
  drop_hidden_scan_cells(*cells);
  ScanRelief found{measure_scan_cells(*cells), cells->scale.noise};
  cells->front = ScanLayer(0);
  close_scan_gaps(found.relief, cells->reaches, small_gap);

  for (const ScanStray& stray : strays) found.strays += stray.points;
  found.used = cells->points_in_range - std::min(found.strays, cells->points_in_range);
  found.outside_range = store.points_over_grid() - cells->points_in_range;
  return found;
}

}  // namespace recto
