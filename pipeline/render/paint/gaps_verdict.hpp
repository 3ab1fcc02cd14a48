// Whether a picture of many photos lacks too much, and why.
#pragma once

#include "pipeline/render/paint/painter.hpp"

namespace recto {

// `paints` are those of the survey's probes. What is masked, or only a plane's margin in a view, is
// not missed.
[[nodiscard]] std::optional<std::string> gaps_warning(const Painter& painter,
                                                      std::span<const Paint> paints);

}  // namespace recto
