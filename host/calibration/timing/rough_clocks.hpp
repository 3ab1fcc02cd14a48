// Each camera's clock to within part of a frame, from pairs of cameras and without their poses.
#pragma once

#include <span>
#include <vector>

#include "host/calibration/timing/timeline.hpp"
#include "host/geometry/camera.hpp"

namespace recto::calibration {

// A clock is changed only where that makes two cameras' rays meet far better. One camera keeps its
// own: that which leaves the others the plainest. Lags of any size and other rates are tried.
[[nodiscard]] std::vector<CameraClock> search_clocks(const Timeline& timeline,
                                                     std::span<const Camera> cameras,
                                                     std::span<const CameraClock> clocks);

// The same near clocks that are nearly right, once the lenses are known and lesser faults show.
[[nodiscard]] std::vector<CameraClock> review_clocks(const Timeline& timeline,
                                                     std::span<const Camera> cameras,
                                                     std::span<const CameraClock> clocks,
                                                     std::span<const CameraClock> given);

}  // namespace recto::calibration
