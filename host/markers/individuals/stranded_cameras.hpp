// Cameras whose detections fit nobody, as when a video is turned, cropped or misfiled. They go on
// under their likeliest identities, so that the take's diagnosis can name the fault.
#pragma once

#include "host/markers/individuals/presence.hpp"

namespace recto::identity {

// Where no two cameras agree, the individuals are those of the one that sees fewest. Gives its
// longest tracklets to them, and returns that camera.
[[nodiscard]] int seed_individuals(const Scene& scene, std::optional<int> count,
                                   std::span<const std::span<Piece>> tracklets,
                                   const Tracking& tracking, Cast& cast, Presence& presence);

// Pairs the camera's longest tracklets with the individuals in `witness` whom they would fit under
// some other calibration.
void pair_by_free_geometry(const Scene& scene, const Rig& rig, int camera, int witness,
                           std::span<const std::span<Piece>> tracklets, const Tracking& tracking,
                           Presence& presence);

}  // namespace recto::identity
