// A relief from photos whose cameras are known. Each photo's depths are swept coarsely and checked
// against the others'. The best few photos of each place are then refined level by level, and fused
// in the surface's grid. The result depends on neither threads nor memory.
#pragma once

#include <functional>
#include <span>

#include "host/relief/relief.hpp"
#include "host/relief/sweep/sweep_photo.hpp"
#include "kernels/shared/backend.hpp"

namespace recto {

struct PhotoSweep {
  std::span<const SweepPhoto> photos;
  ReliefGrid grid;
  HeightRange range;
  std::span<const Eigen::Vector3d> ties;
  double camera_error_px = 0;
  int workers = 1;
  // Is called from one thread at a time, with the share that is done.
  std::function<void(double)> show = [](double) {};
};

// Beside the photos.
struct SweepBytes {
  std::uint64_t shared, per_worker;
};
[[nodiscard]] SweepBytes bytes_to_sweep(std::span<const SweepPhoto> photos, const ReliefGrid& grid);

[[nodiscard]] Relief sweep_relief(const PhotoSweep& sweep, Backend& backend);

// The part of the sweep's range in which a quick, coarse sweep finds anything much.
[[nodiscard]] std::optional<HeightRange> occupied_range(const PhotoSweep& sweep, Backend& backend);

}  // namespace recto
