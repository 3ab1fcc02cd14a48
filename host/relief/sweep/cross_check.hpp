// Holding the photos' coarse depths against one another.
#pragma once

#include <span>

#include "host/relief/sweep/photo_depths.hpp"

namespace recto {

// How far apart two heights of coarse depths may be, and still be the same.
[[nodiscard]] float tolerance_of(const Relief& coarse);

// Leaves measured only what another photo confirms, and not many see through. Returns for each
// cell of each photo whether it is worth refining: it lies over `surface`, and that photo is one of
// the best few that see it.
[[nodiscard]] std::vector<std::vector<bool>> cross_check(std::span<PhotoDepths> depths,
                                                         const ReliefGrid& surface);

// The squarest of those that show any of these points.
[[nodiscard]] std::vector<const PhotoDepths*> witnesses_of(std::span<const PhotoDepths> depths,
                                                           std::span<const SurfacePoint> points,
                                                           double cell_size, std::size_t most);

}  // namespace recto
