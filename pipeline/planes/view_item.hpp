// From one photo's view of one plane to its item in the plan.
#pragma once

#include "pipeline/planes/surface_layout.hpp"
#include "pipeline/results/photo_result.hpp"

namespace recto {

// With its report and warnings, and with either its work or its failure. The item of a mosaic's
// photo gets no work here.
[[nodiscard]] PlannedItem plan_view(const SurfaceView& view,
                                    const std::optional<SurfaceLayout>& layout,
                                    const Survey& survey,
                                    const std::shared_ptr<const ImageSettings>& settings);

// Gives an item of plan_view() its result and its work again, far faster than that would. `tested`
// is from its first result.
void complete_view_item(const SurfaceView& view, const std::optional<SurfaceLayout>& layout,
                        const Survey& survey, const std::shared_ptr<const ImageSettings>& settings,
                        const ReliabilityResult& tested, PlannedItem& item);

}  // namespace recto
