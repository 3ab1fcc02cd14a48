// Sweeping one tile of a photo's depths, around the heights that the coarser level has found.
#pragma once

#include <span>

#include "host/relief/sweep/partners.hpp"
#include "host/relief/sweep/photo_depths.hpp"
#include "kernels/shared/height_sweep.hpp"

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
  const PhotoDepths& coarser;  // Its cells are squares of four of the grid's.
  bool tries_whole_range = false;
  double camera_error_px = 0;
};

class TileSweeper {
 public:
  // Of the cells that a tile decides. It sweeps a margin too, from which its paths run in.
  static constexpr int side = 64, margin = 4, most_heights = 400;
  [[nodiscard]] static std::uint64_t most_bytes();

  explicit TileSweeper(Backend& backend) : backend_(backend) {}

  // Sets the cells of `tile` on which the photos agree to measured. `tie_heights` are tried as
  // well, in case the coarser level has missed something thin.
  void sweep(const SweepLevel& level, const Rect& tile, std::span<const float> tie_heights,
             Relief& relief);

 private:
  ReliefSample coarser_at(int column, int row) const;
  SurfacePoint ray_at(double column, double row) const;
  std::vector<SurfacePoint> probes_of(const Rect& tile) const;
  void list_heights(std::span<const float> tie_heights);
  void lay_rays();
  SweptPhoto cut_window(const TileViews::View& view);
  void take_heights(const Rect& tile, double least_sigma, Relief& relief) const;

  const SweepLevel* level_ = nullptr;
  Backend& backend_;
  HeightSweep sweep_;
  Rect swept_;  // The tile with its margin.
  Eigen::Vector3d origin_;
  float step_ = 0;
  std::vector<float> heights_, rays_, priors_, found_, room_;
  std::vector<std::uint32_t> quads_;
};

}  // namespace recto
