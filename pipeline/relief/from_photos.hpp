// A surface's relief from its own photos.
#pragma once

#include <filesystem>

#include "pipeline/relief/relief_request.hpp"
#include "pipeline/render/render_task.hpp"

namespace recto {

struct ReliefPhotos {
  std::span<const RenderSource> sources;  // Each has a viewpoint, and one projector with a fit.
  Eigen::Vector3d up;
  std::filesystem::path scratch_folder;
};

// Throws PhotosLost if any cannot be decoded.
[[nodiscard]] FoundRelief relief_from_photos(const ReliefRequest& request,
                                             const ReliefPhotos& photos);

// On one core, as in Cost.
[[nodiscard]] double seconds_to_sweep(const ReliefGrid& grid,
                                      std::span<const RenderSource> sources);

}  // namespace recto
