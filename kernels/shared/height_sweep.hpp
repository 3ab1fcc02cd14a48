// One square tile of a photo's relief. Its partners are resampled at each of a list of heights
// along that photo's rays and correlated with it, the costs are aggregated semi-globally
// (Hirschmueller, 2008), and each cell takes the height that costs least. sweep_stages.hpp has the
// maths.
//
// Positions are floats from a local origin. Each value has a plane of its own, by rows.
#pragma once

#include <cstddef>

#include "kernels/shared/lens.hpp"

namespace recto {

inline constexpr int most_swept_photos = 8;
inline constexpr int sweep_group = 8;  // The widest vector. A tile's side is a multiple of it.

// Photos are correlated in a square that reaches so many cells from its centre.
inline constexpr int sweep_window_reach = 2;
// Rays are given and projected in one row of so many, and the rows between are interpolated.
inline constexpr int rows_per_ray = 4;

// A window of a photo, as quads: a pixel, its right neighbour and the two below, from the lowest
// byte up. A quad of 0 shows nothing, and those along the window's edges must be so.
struct SweptPhoto {
  float camera_from_local[12] = {};  // Row-major 3 x 4, with w > 0 in front.
  Lens<float> lens;                  // To the window's pixels.
  int first_quad = 0, width = 0, height = 0;
};

// Where a ray is at height 0, and its step for each unit of height.
struct RayPlane {
  static constexpr int base = 0, rise = 3, count = 6;
};

struct FoundPlane {
  static constexpr int index = 0;  // Into the heights, with a fraction.
  // How well the photos agree there, up to 1, and how much less at the two heights beside it.
  static constexpr int score = 1, curvature = 2, count = 3;
};

// A correlation that is no better than this says nothing, and neither does a cell that is not seen.
inline constexpr float chance_score = 0.3F;

struct HeightSweep {
  int side = 0;
  int height_count = 0, photo_count = 0;
  SweptPhoto photos[most_swept_photos];  // The one whose rays these are, and then its partners.

  float noise_variance = 1;  // In grey levels, squared.
  float best_share = 0;      // Of a score, from the two best partners. The rest is from all.
  // These are added to a cost of 1 less the score: for going on to the next height, for going to
  // any other, and for being `prior_reach` or further from the prior.
  float slope_cost = 0, step_cost = 0, prior_cost = 0, prior_reach = 1;

  const float* heights = nullptr;  // Rising.
  // RayPlane, each of ray_rows() by sample_columns(). The first is a window's reach above and to
  // the left of the first cell.
  const float* rays = nullptr;
  const std::uint32_t* quads = nullptr;
  int quad_count = 0;
  const float* priors = nullptr;  // A height for each cell.
  float* found = nullptr;         // FoundPlane
  float* room = nullptr;          // Of room_floats(), which only the CPU needs.

  HOST_DEVICE int cells() const { return side * side; }
  HOST_DEVICE int sample_columns() const { return side + sweep_group; }
  HOST_DEVICE int sample_rows() const { return side + 2 * sweep_window_reach; }
  HOST_DEVICE int ray_rows() const { return sample_rows() / rows_per_ray + 1; }
  HOST_DEVICE int ray_floats() const { return RayPlane::count * ray_rows() * sample_columns(); }

  HOST_DEVICE int sample_floats() const { return sample_rows() * sample_columns(); }
  // The first photo's samples, which are the same at every height, and their means and scales.
  HOST_DEVICE int reference_floats() const { return sample_floats() + 2 * cells(); }
  // What is worked out at one height: the partners' samples, and three tallies of their scores.
  HOST_DEVICE int slice_floats() const { return (photo_count - 1) * sample_floats() + 3 * cells(); }
  // Costs, and their sums, run by row, then by height and then by column.
  HOST_DEVICE int volume_floats() const { return cells() * height_count; }
  // For each path across the tile, its cost at each height and the least of those.
  HOST_DEVICE int path_floats() const { return side * (height_count + 1); }

  std::size_t room_floats() const {
    return std::size_t(reference_floats()) + slice_floats() + 2 * std::size_t(volume_floats()) +
           std::size_t(1 + 2 * sweep_group) * path_floats();
  }
  // One partner, resampled and compared at one cell and one height.
  std::int64_t depth_samples() const { return std::int64_t{volume_floats()} * (photo_count - 1); }
};

}  // namespace recto
