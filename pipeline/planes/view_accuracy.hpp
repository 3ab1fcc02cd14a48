// How far one photo's image of a plane is from the truth, and what its marks leave untested.
#pragma once

#include <functional>
#include <optional>

#include "host/geometry/reliability.hpp"
#include "pipeline/planes/surface_layout.hpp"

namespace recto {

// Of the chosen marks. One that the photo or the surface does not show counts only in the other
// figure. Not a number, which JSON writes as null, where there are none.
struct RmsError {
  double px = NAN, units = NAN;
};
[[nodiscard]] RmsError rms_error(std::span<const MarkResult> marks,
                                 const std::function<bool(const MarkResult&)>& is_chosen);
inline bool is_check(const MarkResult& mark) { return !mark.is_control; }

struct ViewAccuracy {
  std::vector<MarkResult> marks;
  RmsError control, check;
  std::optional<double> error_units;  // As Findings states it.
  ReliabilityResult tested;
  Reliability reliability;  // Of a fit to surveyed marks.
};

// These need a fit.
[[nodiscard]] LinearFit linear_fit(const SurfaceView& view);
// Without a layout, only its marks are measured.
[[nodiscard]] ViewAccuracy assess_view(const SurfaceView& view, const SurfaceLayout* layout,
                                       const Survey& survey);

// Places on the rim of what the photo shows of the perimeter, where errors are largest.
[[nodiscard]] std::vector<Eigen::Vector2d> outposts(const SurfaceView& view,
                                                    const SurfaceLayout& layout);

// An even grid over the same part.
[[nodiscard]] std::vector<Eigen::Vector2d> places_shown(const SurfaceView& view,
                                                        const SurfaceLayout& layout);

}  // namespace recto
