// How a take's cameras differ in time.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace recto {

struct TimingResult {
  std::vector<std::pair<std::string, double>> offsets_frames;  // Added to each camera's frames.
};

}  // namespace recto
