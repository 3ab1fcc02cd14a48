// How the search for ties reaches the photos, which it never holds all at once.
#pragma once

#include <functional>
#include <vector>

#include "host/detect/grey_photo.hpp"

namespace recto {

// Any number of threads may call these.
struct TieSource {
  Backend& backend;
  std::function<Features(int photo)> features;  // None for a photo that takes no part.
  // Calls `visit` with each of these photos, decoded, as many at once as memory allows.
  std::function<void(const std::vector<int>& photos,
                     const std::function<void(int photo, const GreyPhoto&)>& visit)>
      for_each_photo;
};

}  // namespace recto
