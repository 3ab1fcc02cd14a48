// [photos] cameras: poses and lenses from another program, in place of marks.
#pragma once

#include <span>
#include <vector>

#include "pipeline/planes/surface_view.hpp"

namespace recto {

// Gives each photo the camera that is named after it, in the job's units. A photo of another size
// than its camera gets a failure, and so does one whose camera is refused or in doubt,
// unless the job has other means to place it.
void attach_cameras(const PhotoSettings& settings, const std::string& units,
                    std::span<Photo> photos, Plan& plan);

// One for each plane that the photo's camera shows a useful part of. `marked` are its views by its
// marks, which now only measure the camera's error.
[[nodiscard]] std::vector<SurfaceView> posed_views(const Photo& photo,
                                                   std::span<const SurfaceView> marked,
                                                   std::span<const PlaneSurface> surfaces,
                                                   const Survey& survey);

}  // namespace recto
