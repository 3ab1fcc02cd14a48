// How closely the dots of one point agree, measured before anyone knows which those are.
#pragma once

#include <optional>
#include <span>

#include "host/markers/unlabelled/dot_matching.hpp"

namespace recto {

// The rig with the noise, gate, scale and partners of these frames. A given gate is kept.
[[nodiscard]] MatchingRig measure_tolerance(Backend& backend, std::span<const Camera> cameras,
                                            const std::vector<DotFrame>& sample,
                                            std::optional<double> gate_px = std::nullopt);

// Whether dots that are moved at will agree nearly as well. For frames in which few dots match.
[[nodiscard]] bool agree_by_chance(Backend& backend, std::span<const Camera> cameras,
                                   std::vector<DotFrame> sample);

}  // namespace recto
