// Improving a rig: placing the target afresh, so that dots change sides, and adjusting again.
#pragma once

#include "host/calibration/adjustment.hpp"
#include "host/calibration/placement.hpp"

namespace recto::calibration {

// Frames from all through the recording, in rising order, so that every two cameras with a pose
// share `per_pair` of them where they can. A weak link is thus never thinned out.
[[nodiscard]] std::vector<int> sample_frames(const Recording& recording,
                                             std::span<const Camera> cameras, int per_pair);

// Gates that keep the long tails of real noise, from the residuals of the fit's placements.
[[nodiscard]] PlacementSearch search_within_noise(const Target& target, const RigFit& fit);

// For cameras that are only roughly right: gates of this share of each image's diagonal.
[[nodiscard]] PlacementSearch search_widely(const Target& target, const RigFit& fit, double share);

// One round. The fit's noise is updated.
void settle(const Recording& recording, RigFit& fit, const PlacementSearch& search,
            std::span<const int> frames, double least_gain = 1e-3);

// A wide round and a narrow one on a small sample, as after a camera has joined.
void settle_roughly(const Recording& recording, RigFit& fit);

// Puts the origin in the middle of the placements, about which cameras turn most freely.
void centre_world(const Target& target, RigFit& fit);

}  // namespace recto::calibration
