// Photos on which a plane's perimeter or holes are drawn. The outline needs such a photo's fit and
// not its pixels, so one that is damaged is still fitted, and fails only once the plane is laid
// out.
#pragma once

#include <set>

#include "pipeline/planes/photo_state.hpp"

namespace recto {

[[nodiscard]] std::set<const Photo*> outline_photos(const PhotoState& state);

// Without the size in its header a photo has no fit, and the planes that are drawn on it no image.
void fail_planes_without_outline(PhotoState& state);

// Call it after the planes are laid out.
void fail_damaged_outline_photos(PhotoState& state, const UnreadablePhotos& unreadable);

}  // namespace recto
