// The items of photos on planes: one for each photo on each plane.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "pipeline/planes/oriented_photos.hpp"

namespace recto {

// Those of the views first, and then those of photos that their targets, an outline or alignment
// will place. The plan must have no item yet.
void plan_planes(const std::shared_ptr<const OrientedPhotos>& job, Plan& plan);

// Their names.
[[nodiscard]] std::set<std::string> photos_with_items(const Plan& plan);

// Once all surfaces have their items, each photo that has none gets one that says why. One that was
// only left unmarked is listed as not used instead.
void plan_unusable_photos(const OrientedPhotos& job, Plan& plan);

}  // namespace recto
