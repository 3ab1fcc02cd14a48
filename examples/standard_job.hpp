// The standard photo job: 24 MP JPEGs of quality 95, each rectified to a 24 MP JPEG of quality 92.
// The other jobs of `recto bench` are variants of it.
#pragma once

#include <array>
#include <filesystem>

#include "host/io/image/image.hpp"
#include "kernels/shared/warp.hpp"

namespace recto {

inline constexpr int standard_width = 6000, standard_height = 4000;
inline constexpr int standard_photos = 12;

// Where an output's corners lie in the photo, clockwise from the top left.
using Corners = std::array<std::array<double, 2>, 4>;

struct SpeedJob {
  int width, height;  // Of the output.
  Corners corners;
};

inline constexpr SpeedJob standard_job{
    standard_width, standard_height, {{{200, 260}, {5775, 86}, {5880, 3810}, {394, 3720}}}};
inline constexpr SpeedJob turned_job{
    2800, 2800, {{{3000, 20}, {4980, 2000}, {3000, 3980}, {1020, 2000}}}};
inline constexpr SpeedJob scaled_job{
    4186, 2786, {{{10, 10}, {5990, 10}, {5990, 3990}, {10, 3990}}}};
inline constexpr SpeedJob shrunk_job{
    1794, 1194, {{{10, 10}, {5990, 10}, {5990, 3990}, {10, 3990}}}};
inline constexpr SpeedJob oblique_job{
    4800, 2400, {{{200, 150}, {5775, 1200}, {5800, 2800}, {250, 3850}}}};

// The same view of a photo of 1728 x 1152.
inline constexpr int small_width = 1728, small_height = 1152;
[[nodiscard]] SpeedJob for_small_photo(const SpeedJob& job);

[[nodiscard]] PhotoMapping mapping_of(const SpeedJob& job);

// The area between the corners.
[[nodiscard]] double covered_pixels(const SpeedJob& job);

// Detail at every scale and sensor noise, so that it compresses like a photograph.
[[nodiscard]] Image standard_photo();

// A job on `count` links to one photo.
void write_speed_job(const std::filesystem::path& folder, const std::filesystem::path& photo,
                     int count, const SpeedJob& job, bool writes_jpeg = true);

}  // namespace recto
