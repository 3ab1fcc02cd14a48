// From the pairs of cameras that do not fit to the cameras that are at fault.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace recto {

struct CameraLink {
  int first = 0, second = 0;
  bool is_broken = false;
  double residual_px = 0;

  bool holds(int camera) const { return camera == first || camera == second; }
  int other_than(int camera) const { return first + second - camera; }
};

struct Blame {
  std::vector<int> suspects, sound;  // In order. No link between sound cameras counts as broken.
  bool is_certain = true;            // False where a sound camera could stand in for a suspect.

  bool is_sound(int camera) const { return std::ranges::binary_search(sound, camera); }
};

// As few suspects as it finds. One broken link among three or more of a camera's blames nobody.
[[nodiscard]] Blame blame_cameras(std::span<const CameraLink> links);

}  // namespace recto
