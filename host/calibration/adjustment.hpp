// A calibration as a set-up of the one adjuster: cameras, a lens for each, and a rigid target that
// is placed anew in every frame.
#pragma once

#include "host/calibration/rig_fit.hpp"
#include "host/geometry/adjustment.hpp"

namespace recto::calibration {

// The usual prior, slackened: on k1 to k3 for a wide lens, as labs use, and on any term that the
// dots have drawn far away, as for a cropped sensor. The focal length is all but free. A given
// lens has a prior of its own.
[[nodiscard]] LensPrior lens_prior(const RigFit& fit, int index);

// Of the robust loss, for a fit whose noise is known.
[[nodiscard]] double soft_limit_of(const Target& target, const RigFit& fit);

// No dot shows a wand's roll, so that is fixed.
[[nodiscard]] BlockTarget free_target(const Target& target, const Pose& world_from_target);

// Cameras and lenses keep their indices. The first camera with a pose stays where it is, unless
// a scene fixes the world. The observations are those of each placement, and then of each point.
[[nodiscard]] Block block_of(const Target& target, const RigFit& fit, double soft_limit_px);

// Returns the final cost, which compares fits to the same dots.
double adjust(const Target& target, RigFit& fit, double soft_limit_px,
              const AdjustmentLimits& limits = {30, 1e-4});

}  // namespace recto::calibration
