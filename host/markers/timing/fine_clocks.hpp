// From coarse clocks to exact ones, with only the terms that the motion proves.
#pragma once

#include "host/markers/timing/camera_film.hpp"

namespace recto {

struct FineClocks {
  int reference = 0;                  // The film whose ticks are the take's frames.
  std::vector<double> sigmas_frames;  // Of each film's offset.
  double miss_px = 0;                 // The standard deviation of what the views still miss by.
};

// Changes the films' clocks, which count the ticks of `root`. Only `joined` films are compared.
[[nodiscard]] FineClocks refine_clocks(std::span<CameraFilm> films, std::span<const int> joined,
                                       int root);

}  // namespace recto
