// How far one photo's image of a plane is from the truth, and what its marks leave untested.
#pragma once

#include <optional>

#include "host/geometry/reliability.hpp"
#include "pipeline/planes/surface_layout.hpp"

namespace recto {

struct ViewAccuracy {
  std::optional<double> error_units;  // As Findings states it.
  bool is_checked = false;
  // Not numbers where no marks were fitted.
  double hidden_mark_units = NAN, hidden_lens_units = NAN;
  Reliability reliability;  // Of a fit to surveyed marks.
};

// Not a number, which JSON writes as null, where there are no marks.
struct RmsError {
  double px = NAN, units = NAN;
};
[[nodiscard]] RmsError rms_error(const SurfaceView& view, std::span<const PlaneMatch> matches);

// From the surveyed point, on the plane or off it, to where the image shows its mark.
[[nodiscard]] double residual_on_plane(const SurfaceView& view, const PlaneMatch& match);

// These need a fit.
[[nodiscard]] LinearFit linear_fit(const SurfaceView& view);
[[nodiscard]] ViewAccuracy assess_view(const SurfaceView& view, const SurfaceLayout& layout);

// Places on the rim of what the photo shows of the perimeter, where errors are largest.
[[nodiscard]] std::vector<Eigen::Vector2d> outposts(const SurfaceView& view,
                                                    const SurfaceLayout& layout);

// An even grid over the same part.
[[nodiscard]] std::vector<Eigen::Vector2d> places_shown(const SurfaceView& view,
                                                        const SurfaceLayout& layout);

}  // namespace recto
