// Finding a photo's features.
#pragma once

#include "host/detect/detail/pyramid.hpp"
#include "host/detect/features.hpp"

namespace recto {

inline constexpr float descriptor_length = 250;  // Rounding leaves it below 256.

struct ReducedPhoto {
  cv::Mat grey;        // With its contrast evened out; empty for a tiny photo.
  double step_px = 1;  // Its pixel (x, y) lies at (x, y) * step_px + offset_px in the photo.
  double offset_px = 0;
};

[[nodiscard]] ReducedPhoto reduce_photo(const GreyPyramid& photo, int most_pixels);

[[nodiscard]] Features find_features(const ReducedPhoto& photo, int most_features);

// SIFT doubles the photo, and keeps eleven images of floats for each octave.
inline constexpr int sift_bytes_a_pixel = 260;

}  // namespace recto
