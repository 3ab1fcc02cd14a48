// What the job's surfaces hide of one another, as far as planning settles it.
#pragma once

#include <span>

#include "pipeline/models/sources.hpp"

namespace recto {

// Of a photo on a plane.
[[nodiscard]] SurfaceView view_of(const ModelJob& model, const SurfacePhoto& placed);

void add_to(Fingerprint& hash, const Mesh& mesh);

// Whether the ray to the photo's mark of one of these points passes well inside the hull of a
// plane's points, and ends over `slack` behind it. The plane then has an opening which the job does
// not give. A plane with a perimeter is taken at its word.
[[nodiscard]] bool is_seen_through(const ModelJob& model, int number, const Photo& photo,
                                   const PointRoles& points, const Eigen::Vector3d& eye,
                                   double slack);

// Raises each plane's roughness to its gap from any other kind of surface on the same wall.
void allow_for_shared_walls(const ModelJob& model, std::span<ModelSurface> surfaces);

// A plane may lie as far before the real wall as it is rough, so it hides only what is further
// behind it. Its roughness thus bears on nothing else.
[[nodiscard]] SurfaceSlack slack_of_planes(std::span<const ModelSurface> surfaces);

// Whether any other surface reaches before the plane, on a side that it has photos of.
[[nodiscard]] bool may_be_hidden(const ModelJob& model, const ModelSurface& plane,
                                 std::span<const ModelSurface> surfaces);

// Plans the single images of planes anew, with what stands before them. Warns where that cannot be
// tested, and where a photo's marks show that a plane in front has an opening.
void test_planes_for_occlusion(const ModelJob& model, std::span<const ModelSurface> surfaces,
                               const Viewpoints& viewpoints);

}  // namespace recto
