// A quick look at a few frames, which is all that a take in step pays for.
#pragma once

#include "host/markers/timing/camera_film.hpp"

namespace recto {

// Measures each film's noise. For each it gives the number of signs that it is out of step:
// its and another's views miss each other for a while, or miss with the motion.
[[nodiscard]] std::vector<int> count_doubts(std::span<CameraFilm> films);

}  // namespace recto
