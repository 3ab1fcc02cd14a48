#pragma once

#include "host/markers/timing/camera_film.hpp"

namespace recto {

// The mean logarithm of the pixels by which fast views miss their points at those times. Unlike
// pairs of cameras, it sees along the epipolar lines. NaN if no point has two views.
[[nodiscard]] double log_miss_of_points(std::span<CameraFilm> films,
                                        std::span<const std::int64_t> times);

}  // namespace recto
