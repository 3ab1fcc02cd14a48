// Sweeping one tile of one level, around the heights that the coarser level has found.
#pragma once

#include <span>

#include "host/relief/sweep/tile_views.hpp"

namespace recto {

// With its costs and weights, for heights that are `step` apart.
[[nodiscard]] HeightSweep sweep_of_side(int side, float step);

// Those of a SweptPhoto that is one pixel wider and higher than `pixels`, and starts one before
// them.
void append_quads(ImageView pixels, std::vector<std::uint32_t>& quads);

// All that the tiles of a level share.
struct SweepLevel {
  std::span<const SweepPhoto> photos;
  HeightRange range;
  const ReliefGrid& grid;
  const Relief& coarser;  // Its cells are those of `grid`, or squares of them.
  const Horizons& horizons;
  bool tries_whole_range = false;
  double camera_error_px = 0;
};

class TileSweeper {
 public:
  // Of the cells that a tile decides. It sweeps a margin too, from which its paths run in.
  static constexpr int side = 64, margin = 4, most_heights = 400;
  [[nodiscard]] static std::uint64_t most_bytes();

  TileSweeper(const SweepLevel& level, Backend& backend) : level_(level), backend_(backend) {}

  // Sets the cells of `tile` on which the photos agree to measured. `tie_heights` are tried as
  // well, in case the coarser level has missed something thin.
  void sweep(const Rect& tile, std::span<const float> tie_heights, Relief& relief);

 private:
  Eigen::Vector2d in_coarser(double column, double row) const;
  std::size_t coarser_cell(int column, int row) const;
  std::vector<TileProbe> probes_of(const Rect& tile) const;
  void list_heights(std::span<const float> tie_heights);
  void lay_rays();
  SweptPhoto cut_window(const TileViews::View& view);
  void add_horizons(const SweepPhoto& photo);
  void take_heights(const Rect& tile, double least_sigma, Relief& relief) const;

  const SweepLevel& level_;
  Backend& backend_;
  HeightSweep sweep_;
  Rect swept_;  // The tile with its margin.
  Eigen::Vector3d origin_;
  float step_ = 0;
  std::vector<float> heights_, rays_, horizons_, priors_, found_, room_;
  std::vector<std::uint32_t> quads_;
};

}  // namespace recto
