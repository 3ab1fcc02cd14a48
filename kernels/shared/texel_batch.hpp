// What a backend needs to look up many points of a surface in one photo.
//
// Texels come as a plain list, so one pair of kernels serves planes, atlases and views. Positions
// are floats from a local origin. Each value has a plane of its own, and a batch's count is a
// multiple of texel_group.
#pragma once

#include "kernels/shared/warp.hpp"

namespace recto {

inline constexpr int texel_group = 8;  // The widest vector.

// A texel's centre, and the steps along the surface to the next column and row.
struct TexelPlane {
  static constexpr int position = 0, across = 3, down = 6, count = 9;
};

// Where a texel lies in the photo, the filter's footprint there, and how well it is seen.
struct SightPlane {
  static constexpr int x = 0, y = 1, width = 2, height = 3, shear = 4, located = 5;
  static constexpr int quality = 5;     // 0 if unseen; negative if seen from behind.
  static constexpr int clear = 6;       // 0 close to the outline of something in front, else 1.
  static constexpr int resolution = 7;  // The longest length on the surface that a pixel covers.
  static constexpr int count = 8;
};

// Red, green and blue, with white at 1. Then 1 where the photo is opaque and 0 where it is not.
inline constexpr int colour_planes = 4;

struct TexelCamera {
  // Row-major 3 x 4, to the lens's normalised coordinates, with w > 0 in front.
  float camera_from_local[12] = {};
  Lens<float> lens;
  int width = 0, height = 0;
  float handedness = 1;  // -1 if the stored pixels are a mirror image.
};

// How near the nearest surface is along each ray of a camera. Nearness is 1 / depth for a
// perspective camera and -depth for an orthographic one: both are linear across a plane's image.
struct DepthTest {
  const float* nearness = nullptr;  // Null: nothing hides anything.
  Rect window;                      // The part of the map that is in memory.
  int stride = 0;                   // In floats.
  // Row-major 4 x 4: its column, row and nearness, each times w, and then w.
  float map_from_local[16] = {};
  float pixel_per_w = 0;                     // The size of one of its pixels in space.
  float tolerance = 0;                       // A surface less far in front hides nothing.
  float farthest = -1e30F, nearest = 1e30F;  // Texels outside this range of nearness are unseen.
};

// Texels are projected into sights, and those that are seen are sampled into colours.
struct TexelBatch {
  TexelCamera camera;
  DepthTest depth;
  float texel_size = 1;
  float least_squareness = 0;   // The cosine of the most oblique view that counts.
  float widest_filter = 1e30F;  // In the photo's pixels.
  WarpSource photo;
  Filter filter = Filter::cubic;

  int count = 0;
  const float* texels = nullptr;  // TexelPlane. Null: the sights are given, up to their quality.
  float* sights = nullptr;        // SightPlane
  float* colours = nullptr;       // Null: nothing is sampled.
};

// A backend sets these pointers, to wherever its kernels find the two images.
inline TexelBatch with_images(TexelBatch batch, ImageView depth_map, ImageView photo) {
  batch.depth.nearness = reinterpret_cast<const float*>(depth_map.data);
  batch.depth.stride = int(depth_map.stride / sizeof(float));
  batch.photo.pixels = photo;
  return batch;
}

}  // namespace recto
