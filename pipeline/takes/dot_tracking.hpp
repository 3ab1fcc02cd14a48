// From unlabelled dots to a labelled recording, which is then triangulated like any other.
#pragma once

#include <functional>

#include "pipeline/results/take_result.hpp"
#include "pipeline/takes/recording.hpp"

namespace recto {

struct TrackedRecording {
  Recording recording;  // Its markers are those of the bodies, and then track1, track2 and so on.
  MatchingResult matching;
};

// Matches the frames in parallel and tracks them in order, so chunks leave no seams. Passes over
// the dots of `spoiled` cameras, and throws if the others agree only by chance. Reports the share
// that is done.
[[nodiscard]] TrackedRecording track_dots(const Take& take, const Recording& dots,
                                          std::span<const int> spoiled, Backend& backend,
                                          const TakeBudget& budget,
                                          const std::filesystem::path& scratch_folder,
                                          const std::function<void(double)>& progress);

}  // namespace recto
