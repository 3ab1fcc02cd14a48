// All that planning knows of a job's photos. Items that are placed later keep it alive.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pipeline/planes/surface_layout.hpp"

namespace recto {

struct PhotoState {
  PhotoSettings settings;
  std::shared_ptr<const ImageSettings> image;
  std::shared_ptr<const KnownLenses> lenses;  // Null if they are to be estimated.
  Survey survey;
  std::vector<PlaneSurface> planes;
  std::vector<Photo> photos;
  const Photo* reference = nullptr;  // That of [align].
  std::vector<SurfaceView> views;
  std::vector<std::optional<SurfaceLayout>> layouts;  // For each plane.

  const std::optional<SurfaceLayout>& layout_of(const SurfaceView& view) const {
    return layouts[view.surface - planes.data()];
  }
};

}  // namespace recto
