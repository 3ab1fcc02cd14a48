// [align] with track = true: photos follow a reference photo's view of a plane.
#pragma once

#include <memory>

#include "pipeline/planes/late_placing.hpp"
#include "pipeline/planes/lone_view.hpp"

namespace recto {

struct ReferenceView {
  const SurfaceView& view;  // It has a fit.
  const SurfaceLayout& layout;
  const Survey& survey;
  std::shared_ptr<const void> owner;  // Keeps the three alive, unless the job does.
};

[[nodiscard]] LatePlacer aligning_placer(ReferenceView reference,
                                         const std::shared_ptr<const OrientedPhotos>& job);

// Photos that join a mosaic or a view cannot wait to be placed until they are read.
[[nodiscard]] bool aligns_while_planning(const PhotoSettings& settings);

// Gives each photo without marks a view of each plane that the reference is fitted to.
void add_aligned_views(OrientedPhotos& job, Plan& plan);

}  // namespace recto
