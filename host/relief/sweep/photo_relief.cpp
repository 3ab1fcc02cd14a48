#include "host/relief/sweep/photo_relief.hpp"

#include <atomic>
#include <mutex>

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/geometry/statistics.hpp"
#include "host/relief/sweep/carving.hpp"
#include "host/relief/sweep/cross_check.hpp"
#include "host/relief/sweep/depth_levels.hpp"
#include "host/relief/sweep/fusion.hpp"
#include "host/relief/sweep/gaps.hpp"
#include "host/relief/sweep/smoothing.hpp"
#include "host/relief/sweep/verdict.hpp"

namespace recto {
namespace {

// Of a typical photo's depths: at its first level, when they are checked, and when only the range
// is sought.
constexpr double coarsest_cells = 12'000, checked_cells = 250'000, quick_cells = 40'000;
constexpr double checked_progress = 0.25;

// The cells at height 0 that a typical photo shows, and the most that any does.
std::pair<double, double> cells_of_photos(std::span<const SweepPhoto> photos,
                                          const ReliefGrid& grid) {
  std::vector<double> cells{1};
  for (const SweepPhoto& photo : photos) {
    if (const Rect window = window_of_photo(photo, grid, {}, 1); !window.empty())
      cells.push_back(double(window.area()));
  }
  return {quantile_of(cells, 0.6), std::ranges::max(cells)};
}

int reduction_to(double most_cells, double cells) {
  int reduction = 1;
  while (cells > most_cells * reduction * reduction) reduction *= 2;
  return reduction;
}

// What is thin shows only at finer levels, so they try every height for as long as that is cheap.
bool can_try_whole_range(const ReliefGrid& grid, const HeightRange& range) {
  constexpr double most_costs = 2e7;
  const double heights = range.depth() / grid.cell_size();
  return heights * double(grid.size()) <= most_costs && heights <= TileSweeper::most_heights;
}

// The cells that the photo shows, all at the height that is nearest to the surface.
PhotoDepths flat_depths(const SweepPhoto& photo, const ReliefGrid& grid, const HeightRange& range) {
  PhotoDepths flat{&photo, Relief(grid)};
  const ReliefSample level{float(std::clamp(0.0, range.lowest, range.highest)),
                           float(range.depth() / 2), HeightBasis::guessed};
  for (int i = 0; i < std::ssize(flat.relief.bases) * 4; ++i) {
    const int cell = i / 4, column = cell % grid.width(), row = cell / grid.width();
    if (photo.view_of(grid.base_at(column + (i % 2 == 0 ? -1 : 1), row + (i % 4 < 2 ? -1 : 1))))
      flat.relief.set(cell, level);
  }
  return flat;
}

// Hard compression or blur leaves a level in shreds, and the one before it then serves better.
bool is_too_fine(const Relief& finer, const Relief& coarser) {
  constexpr double least_kept_share = 0.65;
  double before = 0, kept = 0;
  for (int row = 0; row < coarser.grid.height(); ++row) {
    for (int column = 0; column < coarser.grid.width(); ++column) {
      const HeightBasis basis = finer.bases[finer.grid.index(2 * column, 2 * row)];
      if (basis == HeightBasis::none ||
          coarser.bases[coarser.grid.index(column, row)] != HeightBasis::measured)
        continue;
      ++before, kept += basis == HeightBasis::measured ? 1 : 0;
    }
  }
  return kept < least_kept_share * before;
}

class ReliefSweep {
 public:
  ReliefSweep(const PhotoSweep& sweep, Backend& backend, double most_checked_cells)
      : sweep_(sweep), sweepers_(sweep.workers, TileSweeper(backend)) {
    const double cells = cells_of_photos(sweep.photos, sweep.grid).first;
    checked_ = reduction_to(most_checked_cells, cells);
    coarsest_ = std::max(reduction_to(coarsest_cells, cells), checked_);
    for (const SweepPhoto& photo : sweep.photos) {
      const Rect window = window_of_photo(photo, sweep.grid, sweep.range, 2 * coarsest_);
      if (window.empty()) continue;
      windows_.push_back(sweep.grid.window(window));
      depths_.push_back(flat_depths(photo, windows_.back().reduced(2 * coarsest_), sweep.range));
    }
    sweep_coarsely();
    wanted_ = cross_check(depths_, sweep.grid);
  }

  std::span<const PhotoDepths> depths() const { return depths_; }
  bool is_wanted(std::size_t photo, std::size_t cell) const { return wanted_[photo][cell]; }

  Relief fuse() {
    DepthFusion fusion(sweep_.grid);
    for (std::size_t photo = 0; photo < depths_.size(); ++photo) {
      const std::optional<PhotoDepths> fine = refined(photo);
      fusion.add(fine ? *fine : depths_[photo], depths_[photo]);
      sweep_.show(std::lerp(checked_progress, 1, double(photo) / double(depths_.size())));
    }
    sweepers_.clear();
    return std::move(fusion).finish();
  }

 private:
  SweepLevel level_after(const PhotoDepths& coarser, const ReliefGrid& grid) const {
    const bool is_first = grid.reduction() == coarsest_ * sweep_.grid.reduction();
    return {sweep_.photos,
            sweep_.range,
            grid,
            coarser,
            is_first || can_try_whole_range(grid, sweep_.range),
            sweep_.camera_error_px};
  }

  void sweep_coarsely() {
    std::atomic<int> next = 0;
    std::mutex mutex;
    int done = 0;
    for_each_in_parallel(sweep_.workers, [&](int worker) {
      for (int photo = next++; photo < std::ssize(depths_); photo = next++) {
        for (int reduction = coarsest_; reduction >= checked_; reduction /= 2) {
          const ReliefGrid grid = windows_[photo].reduced(reduction);
          depths_[photo] = refine_depths(level_after(depths_[photo], grid), sweep_.ties,
                                         [](const Rect&) { return true; }, {&sweepers_[worker], 1});
        }
        const std::lock_guard lock(mutex);
        sweep_.show(checked_progress * ++done / double(depths_.size()));
      }
    });
  }

  // A tile is worth sweeping for more than a few stray cells.
  bool wants_tile(std::size_t photo, const Rect& tile, int factor) const {
    constexpr double least_share = 0.12;
    const ReliefGrid& coarse = depths_[photo].relief.grid;
    int count = 0;
    for (int row = tile.y / factor; row < parts_of(tile.bottom(), factor); ++row) {
      for (int column = tile.x / factor; column < parts_of(tile.right(), factor); ++column)
        count += is_wanted(photo, coarse.index(column, row)) ? 1 : 0;
    }
    return count * factor * factor > least_share * double(tile.area());
  }

  std::optional<PhotoDepths> refined(std::size_t photo) {
    std::optional<PhotoDepths> fine;
    for (int reduction = checked_ / 2; reduction >= 1; reduction /= 2) {
      const ReliefGrid grid = windows_[photo].reduced(reduction);
      const auto wants = [&](const Rect& tile) {
        return wants_tile(photo, tile, checked_ / reduction);
      };
      const PhotoDepths& coarser = fine ? *fine : depths_[photo];
      PhotoDepths finer = refine_depths(level_after(coarser, grid), sweep_.ties, wants, sweepers_);
      if (is_too_fine(finer.relief, coarser.relief)) break;
      fine = std::move(finer);
    }
    return fine;
  }

  const PhotoSweep& sweep_;
  std::vector<TileSweeper> sweepers_;
  int coarsest_ = 1, checked_ = 1;  // Reductions of the sweep's grid.
  std::vector<ReliefGrid> windows_;
  std::vector<PhotoDepths> depths_;
  std::vector<std::vector<bool>> wanted_;
};

}  // namespace

SweepBytes bytes_to_sweep(std::span<const SweepPhoto> photos, const ReliefGrid& grid) {
  constexpr double for_parallax = 1.5;
  const double largest = cells_of_photos(photos, grid).second;
  const double of_photos =
      Relief::bytes_a_cell * (1.25 * largest + checked_cells * double(photos.size())) +
      DepthFusion::bytes_a_depth * largest;
  return {grid.size() * DepthFusion::bytes_a_cell + std::uint64_t(for_parallax * of_photos),
          TileSweeper::most_bytes()};
}

Relief sweep_relief(const PhotoSweep& sweep, Backend& backend) {
  ReliefSweep swept(sweep, backend, checked_cells);
  Relief relief = swept.fuse();
  drop_specks(relief);
  drop_pinholes(relief);
  fill_gaps(relief);
  smooth_heights(relief);
  carve_gaps(swept.depths(), relief);
  judge_gaps(swept.depths(), relief);
  tidy_relief(relief);
  widen_sigmas_at_steps(relief);
  return relief;
}

std::optional<HeightRange> occupied_range(const PhotoSweep& sweep, Backend& backend) {
  constexpr double outer_share = 0.003;
  const ReliefSweep swept(sweep, backend, quick_cells);
  std::vector<double> heights;
  for (std::size_t photo = 0; photo < swept.depths().size(); ++photo) {
    const Relief& relief = swept.depths()[photo].relief;
    for (std::size_t cell = 0; cell < relief.grid.size(); ++cell) {
      if (relief.bases[cell] == HeightBasis::measured && swept.is_wanted(photo, cell))
        heights.push_back(relief.heights[cell]);
    }
  }
  if (heights.empty()) return std::nullopt;
  return HeightRange{quantile_of(heights, outer_share), quantile_of(heights, 1 - outer_share)};
}

}  // namespace recto
