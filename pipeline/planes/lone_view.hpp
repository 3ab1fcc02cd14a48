// A photo that is fitted and laid out on its own, and not together with the job's others.
#pragma once

#include <memory>
#include <optional>

#include "host/base/fingerprint.hpp"
#include "pipeline/planes/oriented_photos.hpp"

namespace recto {

// Its view points at its photo and at the surface, so it does not move.
struct LoneView {
  Photo photo;
  SurfaceView view;
  std::optional<SurfaceLayout> layout;  // Unless the view failed.

  // A `lens` is held, and none is estimated from the marks.
  LoneView(Photo marked, const PlaneSurface& surface, const Survey& survey,
           const OrientedPhotos& job, PlacingResult placing,
           std::shared_ptr<const LensEstimate> lens = {});
  LoneView(const LoneView&) = delete;
};

// The surface's own settings, and the job's lenses.
void add_to(Fingerprint& hash, const SurfaceSettings& surface, const OrientedPhotos& job);

}  // namespace recto
