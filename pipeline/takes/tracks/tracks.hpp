// All of a take's 3D points, for the steps that need to see a track from end to end.
#pragma once

#include <string>
#include <vector>

#include "host/io/trajectories/trajectory_reader.hpp"
#include "pipeline/takes/sorted_store.hpp"

namespace recto {

struct Tracks {
  std::vector<std::string> markers;       // Those without samples are written too.
  SortedStore<TrajectorySample> samples;  // Finished, and in the output's coordinates.

  // In the order of frames.
  [[nodiscard]] std::vector<TrajectorySample> load(const FrameRange& frames) const;
};

}  // namespace recto
