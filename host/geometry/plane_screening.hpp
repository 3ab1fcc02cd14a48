// The costly part of plane_fitting.hpp: a view's blunders and its lens. Its fit follows from them
// in microseconds and takes far more memory, so an archive keeps only these.
#pragma once

#include <functional>

#include "host/geometry/plane_fitting.hpp"
#include "host/geometry/reliability.hpp"

namespace recto {

struct SharedLens {
  std::shared_ptr<const LensEstimate> estimate;
  int width_px = 0, height_px = 0;
  std::optional<LensEvidence> evidence;  // Of all its views, if there are several.
};

struct ScreenedView {
  Blunders blunders;
  std::shared_ptr<const SharedLens> lens;
};

// A LensGroup whose marks are made when they are asked for, from any thread.
struct LazyLensGroup {
  std::size_t count = 0;
  std::function<std::vector<PlaneMatch>(std::size_t)> marks_of;
  int width_px = 0, height_px = 0;
};

[[nodiscard]] std::vector<ScreenedView> screen_with_unknown_lens(
    const LazyLensGroup& group, LensPolicy policy, const std::unordered_set<int>& withheld_points);

[[nodiscard]] PlaneFit fit_screened(std::span<const PlaneMatch> matches, Blunders blunders,
                                    const Lens<double>& known_lens);
[[nodiscard]] PlaneFit fit_screened(std::span<const PlaneMatch> matches, Blunders blunders,
                                    const SharedLens& lens);

}  // namespace recto
