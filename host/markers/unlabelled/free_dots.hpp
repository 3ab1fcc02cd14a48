// The dots of a frame that no match has taken yet.
#pragma once

#include <span>
#include <vector>

#include "host/markers/unlabelled/dot_rays.hpp"

namespace recto {

// Dots are named by their rays' places.
class FreeDots {
 public:
  FreeDots(const FrameRays& rays, int camera_count);

  bool has(int ray) const { return is_taken_[ray] == 0; }
  int count(int camera) const { return counts_[camera]; }
  // In order. Valid until it is next asked for that camera.
  std::span<const int> of(int camera);
  void take(int ray, int camera) { is_taken_[ray] = 1, --counts_[camera]; }

 private:
  std::vector<char> is_taken_;
  std::vector<int> counts_;
  std::vector<std::vector<int>> lists_;  // They shed taken dots only when they are asked for.
};

// A frame's dots in bands of image rows, to find those at a point's image without a search.
class DotBands {
 public:
  DotBands() = default;
  DotBands(const Rig& rig, const DotFrame& frame, const FrameRays& rays);

  // For each camera that `chosen` lacks, appends the free dot nearest to the point's image, if one
  // is within reach.
  void add_nearest(const Vec3<double>& point, double reach_px, const FreeDots& free,
                   std::vector<int>& chosen);

 private:
  struct Dot {
    float x_px, y_px;
    int ray;
  };
  struct Image {
    const RigCamera* camera;
    double top_px, bands_per_px, last_band;
    int first_band;

    int band_at(double y_px) const {
      return first_band + int(clamped((y_px - top_px) * bands_per_px, 0.0, last_band));
    }
  };

  // Where to look in one image.
  struct Window {
    float x_px, y_px;
    int first, past;  // In `dots_`.
  };

  std::vector<Image> images_;
  std::vector<int> cameras_;     // Of each ray.
  std::vector<char> is_chosen_;  // For each camera.
  std::vector<Window> windows_;
  std::vector<int> starts_;  // Of each band in `dots_`, and then their end.
  std::vector<Dot> dots_;
};

}  // namespace recto
