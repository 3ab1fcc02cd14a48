#include "pipeline/takes/tracks/tracks.hpp"

#include <algorithm>

namespace recto {

std::vector<TrajectorySample> Tracks::load(const FrameRange& frames) const {
  std::vector<TrajectorySample> found = samples.load(frames);
  if (!std::ranges::is_sorted(found, {}, &TrajectorySample::frame)) {
    std::ranges::stable_sort(found, {}, &TrajectorySample::frame);
  }
  return found;
}

}  // namespace recto
