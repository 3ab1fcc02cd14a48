// The steps from a scan's stored points to its relief. Only scan_relief.cpp calls them.
#pragma once

#include "host/base/parallel.hpp"
#include "host/base/stop.hpp"
#include "host/relief/scan_store.hpp"

namespace recto {

// A cell of the relief is a square of the store's, and lies in one of its tiles.
inline constexpr std::array scan_reductions{1,  2,  3,  4,  5,  6,  8,  10,
                                            12, 15, 20, 24, 30, 40, 60, 120};

struct ScanScale {
  HeightRange range;
  int reduction = 1;
  float cell = 0;   // Its side.
  float noise = 0;  // One point's, along the normal.

  // Of the points of one surface in one cell.
  float thickness() const { return 7 * noise + 2 * cell; }
  // What noise and a gentle slope make of the difference between cells so far apart.
  float level(int cells) const { return 4 * noise + float(cells) * cell; }
  // The most that neighbours on one surface differ by.
  float step() const { return 4 * noise + step_in_cells * cell; }
};

// For each cell, the points that lie at one height.
struct ScanLayer {
  explicit ScanLayer(std::size_t cells) : heights(cells, NAN), counts(cells), places(cells) {}

  std::vector<float> heights;        // Their mean; not a number without any.
  std::vector<std::uint8_t> counts;  // At most 255.
  std::vector<std::uint8_t> places;  // Of their centroid, in sixteenths: x, and y times 16.

  // From the cell's centre, in cells.
  float offset(std::size_t cell, int axis) const {
    return (float(places[cell] >> 4 * axis & 15) - 7.5F) / 16;
  }
  void clear(std::size_t cell) { heights[cell] = NAN, counts[cell] = 0; }
  void copy(std::size_t cell, const ScanLayer& from) {
    heights[cell] = from.heights[cell], counts[cell] = from.counts[cell];
    places[cell] = from.places[cell];
  }
};

struct ScanCells {
  static constexpr std::uint64_t bytes_a_cell = 14;

  ScanCells(const ReliefGrid& cells, const ScanScale& at)
      : grid(cells), scale(at), front(cells.size()), behind(cells.size()), reaches(cells.size()) {}

  ReliefGrid grid;
  ScanScale scale;
  ScanLayer front, behind;
  // Within so many cells, the front's surface has further points on every side: 2 where it is
  // dense, and about three times their spacing where it is sparse.
  std::vector<std::uint8_t> reaches;
  std::uint64_t points_in_range = 0;
};

struct ScanStray {
  std::uint32_t cell = 0;
  float height = 0;
  std::uint8_t points = 0;
};

// The finest cells, of at least that reduction, of which most have a point, and the noise in them.
[[nodiscard]] ScanScale choose_scan_scale(const ScanStore& store, HeightRange range,
                                          int least_reduction);

// The nearest two layers of each cell.
[[nodiscard]] ScanCells find_scan_layers(const ScanStore& store, const ScanScale& scale);

// Takes away the fronts that belong to no surface, and gives the others their reach.
std::vector<ScanStray> drop_scan_strays(ScanCells& cells);

// Empties the cells that show what lies behind a surface, between that surface's points.
void drop_hidden_scan_cells(ScanCells& cells);

// The height at the centre of each cell that has a front, and its sigma.
[[nodiscard]] Relief measure_scan_cells(ScanCells& cells);

// A gap is small if no cell of it is farther than `small_gap` from a measured one.
void close_scan_gaps(Relief& relief, std::span<const std::uint8_t> reaches, double small_gap);

inline constexpr int scan_band_rows = 64;

// Calls `work` in parallel with the first row of each band, and the one after its last.
inline void for_each_scan_band(const ReliefGrid& grid, const std::function<void(int, int)>& work) {
  for_each_in_parallel(parts_of(grid.height(), scan_band_rows), [&](int band) {
    throw_if_stopped();
    work(band * scan_band_rows, std::min(grid.height(), (band + 1) * scan_band_rows));
  });
}

// Reorders the values, of which there must be some.
template <typename Number>
Number scan_quantile(std::vector<Number>& values, double share) {
  const auto place = values.begin() + std::ptrdiff_t(share * double(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace recto
