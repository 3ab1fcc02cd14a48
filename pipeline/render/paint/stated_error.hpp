// The error that a picture of many photos states: that of the photos that it is made of, by their
// shares, or the displacement that their overlaps show, if that is more. Their warnings are its
// own. The fields are promises: docs/results.md lists them.
#pragma once

#include "pipeline/json/json.hpp"
#include "pipeline/render/paint/painter.hpp"

namespace recto {

// `paints` are those of the survey's probes, and `quality` is what judge_texture() made of them.
// Returns the fields of the element's `fit`, and fills in all of the findings but their fields.
[[nodiscard]] Json state_error(const Painter& painter, std::span<const Paint> paints, Json& quality,
                               Findings& findings);

}  // namespace recto
