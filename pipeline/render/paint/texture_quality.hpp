// How good a texture is: what it covers, what it resolves, and what shows along its seams.
// The fields are promises: docs/results.md lists them.
#pragma once

#include "pipeline/json/json.hpp"
#include "pipeline/render/paint/painter.hpp"

namespace recto {

// Their "median" and "p95", or null where there are no values.
[[nodiscard]] Json spread_of(std::vector<float> values);

// `paints` are those of the survey's probes. Gives "coverage", "resolution", "seams" and "sources".
[[nodiscard]] Json judge_texture(const Painter& painter, std::span<const Paint> paints);

}  // namespace recto
