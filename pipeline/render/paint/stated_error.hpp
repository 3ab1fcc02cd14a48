// The error that a picture of many photos states: that of the photos that it is made of, by their
// shares, or the displacement that their overlaps show, if that is more. Their warnings are its
// own.
#pragma once

#include "pipeline/render/paint/painter.hpp"
#include "pipeline/results/texture_result.hpp"

namespace recto {

// `paints` are those of the survey's probes, and `texture` is what judge_texture() made of them.
// Completes it, and the findings' errors, warnings and summary, unless nothing is textured.
void state_error(const Painter& painter, std::span<const Paint> paints, TextureResult& texture,
                 Findings& findings);

}  // namespace recto
