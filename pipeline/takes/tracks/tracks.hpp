// All of a take's 3D points, for the steps that need to see a track from end to end.
#pragma once

#include <string>
#include <vector>

#include "host/io/motion/trajectories.hpp"
#include "pipeline/takes/sorted_store.hpp"

namespace recto {

struct Tracks {
  std::vector<std::string> markers;       // Those without samples are written too.
  SortedStore<TrajectorySample> samples;  // Finished, and in the output's coordinates.
};

}  // namespace recto
