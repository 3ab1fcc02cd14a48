// Decoding a surface's photos for the sweep, without what their masks and black borders hide.
#pragma once

#include "host/relief/sweep/sweep_photo.hpp"
#include "pipeline/relief/from_photos.hpp"

namespace recto {

// With only their cameras.
[[nodiscard]] std::vector<SweepPhoto> sweep_photos_of(std::span<const RenderSource> sources);

// Those that do not fit in memory beside `spare_bytes` wait in `pages`. Throws PhotosLost.
void load_sweep_photos(const ReliefRequest& request, const ReliefPhotos& given,
                       std::uint64_t spare_bytes, PageFile& pages, std::span<SweepPhoto> photos);

}  // namespace recto
