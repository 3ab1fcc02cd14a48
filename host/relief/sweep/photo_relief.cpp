#include "host/relief/sweep/photo_relief.hpp"

#include <atomic>
#include <chrono>
#include <mutex>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/geometry/statistics.hpp"
#include "host/relief/sweep/gaps.hpp"
#include "host/relief/sweep/smoothing.hpp"
#include "host/relief/sweep/tile_sweep.hpp"
#include "host/relief/sweep/verdict.hpp"

namespace recto {
namespace {

// The reduction of the finest level that has at most so many cells.
int reduction_to(const ReliefGrid& grid, std::size_t cells) {
  constexpr int least_side = 24;
  int reduction = 1;
  while (grid.reduced(reduction).size() > cells &&
         std::min(grid.width(), grid.height()) >= 2 * least_side * reduction)
    reduction *= 2;
  return reduction;
}

Relief flat_relief(const ReliefGrid& grid, const HeightRange& range) {
  Relief flat(grid);
  const ReliefSample level{float(std::clamp(0.0, range.lowest, range.highest)),
                           float(range.depth() / 2), HeightBasis::guessed};
  for (std::size_t cell = 0; cell < grid.size(); ++cell) flat.set(cell, level);
  return flat;
}

// What is thin shows only at finer levels, so they try every height for as long as that is cheap.
bool can_try_whole_range(const ReliefGrid& grid, const HeightRange& range) {
  const double most_costs = 1.5e8;
  const double heights = range.depth() / grid.cell_size();
  return heights * double(grid.size()) <= most_costs && heights <= 1.5 * TileSweeper::most_heights;
}

class LevelSweeps {
 public:
  LevelSweeps(const PhotoSweep& sweep, Backend& backend) : sweep_(sweep), backend_(backend) {}

  Relief run() {
    constexpr std::size_t coarsest_cells = 20'000;
    const int coarsest = reduction_to(sweep_.grid, coarsest_cells);
    Relief coarser = flat_relief(sweep_.grid.reduced(2 * coarsest), sweep_.range);
    std::vector<std::uint8_t> ages(coarser.grid.size());
    for (int reduction = coarsest; reduction >= 1; reduction /= 2) {
      Relief relief(sweep_.grid.reduced(reduction));
      const bool is_whole = reduction == coarsest || can_try_whole_range(relief.grid, sweep_.range);
      sweep_tiles(coarser, is_whole, relief);
      drop_specks(relief);
      ages = inherit_heights(relief, coarser, ages);
      fill_gaps(relief, coarser);
      if (reduction == 1 || !can_try_whole_range(sweep_.grid.reduced(reduction / 2), sweep_.range))
        carve_sky(sweep_.photos, relief);
      smooth_heights(relief);
      coarser = std::move(relief);
    }
    return coarser;
  }

 private:
  std::vector<std::vector<float>> tie_heights_by_tile(const ReliefGrid& grid, int across) const {
    std::vector<std::vector<float>> heights(std::size_t(across) *
                                            parts_of(grid.height(), TileSweeper::side));
    for (const Eigen::Vector3d& tie : sweep_.ties) {
      const Eigen::Vector3d at = grid.locate(tie);
      if (at.x() < 0 || at.y() < 0 || at.x() >= grid.width() || at.y() >= grid.height() ||
          !sweep_.range.contains(at.z()))
        continue;
      heights[int(at.y()) / TileSweeper::side * across + int(at.x()) / TileSweeper::side].push_back(
          float(at.z()));
    }
    return heights;
  }

  void sweep_tiles(const Relief& coarser, bool tries_whole_range, Relief& relief) {
    constexpr int side = TileSweeper::side;
    const ReliefGrid& grid = relief.grid;
    const Horizons horizons(coarser, 2);
    const SweepLevel level{sweep_.photos,     sweep_.range,          grid, coarser, horizons,
                           tries_whole_range, sweep_.camera_error_px};
    const int across = parts_of(grid.width(), side);
    const std::vector<std::vector<float>> ties = tie_heights_by_tile(grid, across);
    std::atomic<int> next = 0;
    for_each_in_parallel(sweep_.workers, [&](int) {
      TileSweeper sweeper(level, backend_);
      for (int tile = next++; tile < std::ssize(ties); tile = next++) {
        throw_if_stopped();
        const int x = tile % across * side, y = tile / across * side;
        const Rect area{x, y, std::min(side, grid.width() - x), std::min(side, grid.height() - y)};
        sweeper.sweep(area, ties[tile], relief);
        const std::lock_guard lock(mutex_);
        cells_done_ += double(area.area());
        sweep_.show(std::min(1.0, 0.75 * cells_done_ / double(sweep_.grid.size())));
      }
    });
  }

  const PhotoSweep& sweep_;
  Backend& backend_;
  std::mutex mutex_;
  double cells_done_ = 0;
};

}  // namespace

SweepBytes bytes_to_sweep(const ReliefGrid& grid) {
  // The finest level, the one before it, and the list of a region's cells.
  return {grid.size() * (Relief::bytes_a_cell * 5 / 4 + 6), TileSweeper::most_bytes()};
}

Relief sweep_relief(const PhotoSweep& sweep, Backend& backend) {
  Relief relief = LevelSweeps(sweep, backend).run();
  judge_gaps(sweep.photos, relief);
  widen_sigmas_at_steps(relief);
  return relief;
}

std::optional<HeightRange> occupied_range(PhotoSweep sweep, Backend& backend) {
  constexpr std::size_t quick_cells = 200'000;
  constexpr double outer_share = 0.003;
  sweep.grid = sweep.grid.reduced(reduction_to(sweep.grid, quick_cells));
  const Relief relief = LevelSweeps(sweep, backend).run();
  std::vector<double> heights;
  for (std::size_t cell = 0; cell < relief.grid.size(); ++cell) {
    if (relief.bases[cell] == HeightBasis::measured) heights.push_back(relief.heights[cell]);
  }
  if (heights.empty()) return std::nullopt;
  return HeightRange{quantile_of(heights, outer_share), quantile_of(heights, 1 - outer_share)};
}

}  // namespace recto
