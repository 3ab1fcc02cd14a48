// From one photo's view of one plane to its item in the plan.
#pragma once

#include "pipeline/planes/surface_layout.hpp"

namespace recto {

// With its report and warnings, and with either its work or its failure. The item of a mosaic's
// photo gets no work here.
[[nodiscard]] PlannedItem plan_view(const SurfaceView& view,
                                    const std::optional<SurfaceLayout>& layout,
                                    const Survey& survey,
                                    const std::shared_ptr<const ImageSettings>& settings);

}  // namespace recto
