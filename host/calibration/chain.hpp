// A first rig, grown one camera at a time. Cameras that cannot be tied in are left without a pose.
#pragma once

#include "host/calibration/rig_fit.hpp"

namespace recto::calibration {

// For each two cameras, the frames in which both may have seen the target. The diagonal holds each
// camera's own count.
[[nodiscard]] Eigen::MatrixXi count_shared_frames(const Recording& recording, int camera_count);

// Each camera is solved as a pair with one that is in the rig, or tied to all of those where it
// shares few frames with any. The wand gives the scale, so no frame needs to be seen by three.
// Throws Error if the wand kept to one plane.
void chain_by_wand(const Recording& recording, RigFit& rig);

// Each camera is first calibrated on its own, and then tied in by the boards that the rig has seen.
void chain_by_board(const Recording& recording, RigFit& rig);

}  // namespace recto::calibration
