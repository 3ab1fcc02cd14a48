// Frames that a camera dropped or repeated, after which its lag is another.
#pragma once

#include "host/calibration/timing/trail_pair.hpp"

namespace recto::calibration {

// The share of short stretches of the recording that fit far worse than the rest.
[[nodiscard]] double misfit_share(const TrailPair& pair, const ClockTrial& trial);

// The clock of this drift whose whole steps fit the geometry of `guide` best (Viterbi's algorithm).
[[nodiscard]] CameraClock with_lost_frames(const TrailPair& pair, const ClockTrial& guide,
                                           double drift);

}  // namespace recto::calibration
