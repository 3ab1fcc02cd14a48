// One square tile of a relief: its photos are resampled at each of a list of heights and correlated
// in pairs, the costs are aggregated semi-globally (Hirschmueller, 2008), and each cell takes the
// height that costs least. sweep_stages.hpp has the maths.
//
// Positions are floats from a local origin. Each value has a plane of its own, by rows.
#pragma once

#include <cstddef>

#include "kernels/shared/lens.hpp"

namespace recto {

inline constexpr int most_swept_photos = 8, most_swept_pairs = 16;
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

struct SweptPair {
  int first = 0, second = 0;
  float weight = 1;
};

struct RayPlane {
  static constexpr int base = 0, normal = 3, count = 6;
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
  int height_count = 0, photo_count = 0, pair_count = 0;
  SweptPhoto photos[most_swept_photos];
  SweptPair pairs[most_swept_pairs];

  float noise_variance = 1;  // In grey levels, squared.
  float hidden_weight = 0;   // Of a pair, below the horizon of one of its photos.
  float chance_weight = 0;   // Of an imagined pair that scores by chance, so that few say less.
  // These are added to a cost of 1 less the score: for going on to the next height, for going to
  // any other, and for being `prior_reach` or further from the prior.
  float slope_cost = 0, step_cost = 0, prior_cost = 0, prior_reach = 1;

  const float* heights = nullptr;  // Rising.
  // RayPlane, each of ray_rows() by sample_columns(). The first is a window's reach above and to
  // the left of the first cell.
  const float* rays = nullptr;
  const std::uint32_t* quads = nullptr;
  int quad_count = 0;
  const float* horizons = nullptr;  // For each photo, the least height at which it sees each cell.
  const float* priors = nullptr;    // A height for each cell.
  float* found = nullptr;           // FoundPlane
  float* room = nullptr;            // Of room_floats(), which only the CPU needs.

  HOST_DEVICE int cells() const { return side * side; }
  HOST_DEVICE int sample_columns() const { return side + sweep_group; }
  HOST_DEVICE int sample_rows() const { return side + 2 * sweep_window_reach; }
  HOST_DEVICE int ray_rows() const { return sample_rows() / rows_per_ray + 1; }
  HOST_DEVICE int ray_floats() const { return RayPlane::count * ray_rows() * sample_columns(); }

  // What is worked out at one height: of each photo its samples, and their means and scales; and
  // two sums over the pairs.
  HOST_DEVICE int photo_floats() const { return sample_rows() * sample_columns() + 2 * cells(); }
  HOST_DEVICE int slice_floats() const { return photo_count * photo_floats() + 2 * cells(); }
  // Costs, and their sums, run by row, then by height and then by column.
  HOST_DEVICE int volume_floats() const { return cells() * height_count; }
  // For each path across the tile, its cost at each height and the least of those.
  HOST_DEVICE int path_floats() const { return side * (height_count + 1); }

  std::size_t room_floats() const {
    return std::size_t(slice_floats()) + 2 * std::size_t(volume_floats()) +
           std::size_t(1 + 2 * sweep_group) * path_floats();
  }
  // One photo, resampled at one cell and one height.
  std::int64_t depth_samples() const { return std::int64_t{volume_floats()} * photo_count; }
};

}  // namespace recto
