// Photos on which a plane's perimeter or holes are drawn. The outline needs such a photo's fit and
// not its pixels, so one that is damaged is still fitted, and fails only once the plane is laid
// out.
#pragma once

#include <set>

#include "pipeline/planes/oriented_photos.hpp"

namespace recto {

[[nodiscard]] std::set<const Photo*> outline_photos(const OrientedPhotos& state);

// Without the size in its header a photo has no fit, and the planes that are drawn on it no image.
void fail_planes_without_outline(OrientedPhotos& state);

// Call it after the planes are laid out.
void fail_damaged_outline_photos(OrientedPhotos& state, const UnreadablePhotos& unreadable);

}  // namespace recto
