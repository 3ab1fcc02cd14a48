// From a job's photo tables to its photos, fitted to its planes.
#pragma once

#include <memory>

#include "pipeline/planes/oriented_photos.hpp"

namespace recto {

// For a job that has such tables. Throws if the job is wrong; trouble with one photo becomes a
// failure of that photo or view. The plan gets inputs, warnings and notes, but no item yet.
[[nodiscard]] std::shared_ptr<const OrientedPhotos> orient_on_planes(const Job& job, Plan& plan);

}  // namespace recto
