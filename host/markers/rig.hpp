// Cameras as the triangulation kernel takes them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "host/geometry/camera.hpp"
#include "host/markers/sightings.hpp"
#include "kernels/shared/triangulation_batch.hpp"

namespace recto {

struct Rig {
  std::vector<RigCamera> cameras;
  std::array<double, 3> origin{};  // Among the cameras, so that UTM coordinates lose no digits.
};

[[nodiscard]] Rig make_rig(std::span<const Camera> cameras);

// A bare matrix has no front: its sign is arbitrary, and its determinant does not help where the
// image or the world is mirrored. This turns each one towards most of the points that it saw.
void face_the_points(Rig& rig, std::span<const Camera> cameras, const Sightings& sample);

// The greatest distance between two cameras' centres.
[[nodiscard]] double rig_width(std::span<const Camera> cameras);

}  // namespace recto
