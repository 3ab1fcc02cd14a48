// Tying a camera to a whole rig, where it shares only a few wands with any one of its cameras.
#pragma once

#include "host/calibration/rig_fit.hpp"

namespace recto::calibration {

// Fewer wands than this fit a wrong pose too. A background point counts for part of one.
inline constexpr int least_tying_frames = 5;

// Gives the camera a pose, and an unknown lens a focal length, from every wand and background point
// that it saw with any camera of the rig. One other view is enough, so there is no closed form,
// and the camera is adjusted from starts all round the volume.
[[nodiscard]] bool tie_to_rig(const Recording& recording, RigFit& rig, int camera);

}  // namespace recto::calibration
