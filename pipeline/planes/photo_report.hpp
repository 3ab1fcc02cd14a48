// What the report and the element files say of planes and of the photos on them.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "pipeline/planes/kept_view.hpp"
#include "pipeline/planes/view_accuracy.hpp"
#include "pipeline/results/element_result.hpp"

namespace recto {

[[nodiscard]] inline Xyz coordinates(const Eigen::Vector3d& point) {
  return {point.x(), point.y(), point.z()};
}

[[nodiscard]] GeometryResult describe_layout(const PlaneSurface& surface,
                                             const SurfaceLayout& layout, bool front);

// The item of a photo on a surface, or on none, as it is before the photo has a fit.
[[nodiscard]] PlannedItem photo_item(const Photo& photo, const std::optional<std::string>& surface);

// Fills in the marks and what follows from them alone, on a plane and in space.
void report_marks(std::vector<MarkResult> marks, RmsError control, RmsError check,
                  const Photo& photo, const Survey& survey, Findings& findings);

// The result, its errors and its summary; the warnings are left as they are.
void report_fit(const SurfaceView& view, const ViewAccuracy& accuracy, const Survey& survey,
                Findings& findings);

// `findings` are those of report_fit().
[[nodiscard]] PlannedElement describe_element(const SurfaceView& view, const SurfaceLayout& layout,
                                              const Findings& findings);

void report_surfaces(std::span<const PlaneSurface> surfaces,
                     std::span<const std::optional<SurfaceLayout>> layouts, const Survey& survey,
                     Plan& plan);

[[nodiscard]] LensResult describe_lens(const SurfaceView& view);

// One entry of the section "lenses" for each lens in use, and notes on the first few.
void report_lenses(std::span<const KeptView> views, const Survey& survey, Plan& plan);

}  // namespace recto
