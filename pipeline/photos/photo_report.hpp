// What the report and the element files say of planes, lenses and fits. The fields are promises:
// docs/planes.md lists them.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "pipeline/json.hpp"
#include "pipeline/photos/view_accuracy.hpp"

namespace recto {

[[nodiscard]] Json coordinates(const Eigen::Vector3d& point);

// Not a number where there are no check points.
[[nodiscard]] double check_rms_units(const SurfaceView& view);

// "perimeter", "holes" and "plane".
[[nodiscard]] Json outline_fields(const PlaneSurface& surface, const SurfaceLayout& layout,
                                  bool front);

// Fields, error and summary; the warnings are left as they are.
void report_fit(const SurfaceView& view, const ViewAccuracy& accuracy, const Survey& survey,
                Findings& findings);

// For an item without a fit. `surface` may be null.
[[nodiscard]] std::string unfitted_fields(const Photo& photo, const PlaneSurface* surface);

// It enters the item's fingerprint, so it holds nothing about other photos.
[[nodiscard]] std::string element_fields(const SurfaceView& view, const SurfaceLayout& layout,
                                         const Survey& survey, const ViewAccuracy& accuracy = {});

void report_surfaces(std::span<const PlaneSurface> surfaces,
                     std::span<const std::optional<SurfaceLayout>> layouts, const Survey& survey,
                     Plan& plan);

}  // namespace recto
