// How good a texture is: what it covers, what it resolves, and what shows along its seams.
#pragma once

#include "pipeline/render/paint/painter.hpp"
#include "pipeline/results/texture_result.hpp"

namespace recto {

// Nothing where there are no values.
[[nodiscard]] std::optional<SpreadResult> spread_of(std::vector<float> values);

// `paints` are those of the survey's probes.
[[nodiscard]] TextureResult judge_texture(const Painter& painter, std::span<const Paint> paints);

}  // namespace recto
