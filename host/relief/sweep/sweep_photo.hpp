// A photo as the sweep needs it: its camera, its brightness at each halving of its size, and its
// sky.
#pragma once

#include <optional>
#include <vector>

#include "host/io/image/paged_image.hpp"
#include "host/relief/sweep/sky.hpp"
#include "host/surface/revolution.hpp"

namespace recto {

// How a photo sees a point of a surface, if nothing hides it.
struct PointView {
  Eigen::Vector2d px;
  Eigen::Vector3d to_eye;  // Of length 1.
  double facing = 0;       // Its cosine with the normal.
  double px_per_unit = 0;  // Along the surface: the geometric mean over the directions.

  // To the eye, for each unit of height. The parallax of two photos is the distance between theirs.
  Eigen::Vector3d slant() const { return to_eye / facing; }
  double quality(double cell_size) const { return facing * std::min(1.0, px_per_unit * cell_size); }
};

struct SweepPhoto {
  Camera camera;  // With its size, and a centre.
  Eigen::Vector3d eye;
  // Bytes of grey, where 0 is not to be used. The first has been halved `first_level` times.
  std::vector<PagedImage> levels;
  int first_level = 0;
  SkyMask sky;

  // Nothing outside the photo, or at a grazing angle.
  [[nodiscard]] std::optional<PointView> view_of(const SurfacePoint& point) const;

  // The level whose pixels are nearest in size to so many of the photo's own.
  [[nodiscard]] int level_for(double px) const;
  const PagedImage& image_at(int level) const { return levels[level - first_level]; }
  [[nodiscard]] Lens<double> lens_at(int level) const;

  // From the photo's full size. With `pages` they wait on the disk.
  void make_levels(Image grey, PageFile* pages);
  [[nodiscard]] std::uint64_t bytes_of_levels() const;
};

}  // namespace recto
